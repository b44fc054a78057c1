//! A server between an input and an output.

use std::cell::RefCell;
use std::io::{self, BufRead, Read, Write};

use super::{MAX_LINE_BYTES, Server};

/// Greets the host, and answers its commands until `exit`, the end of the input, or a closed output.
pub fn serve(server: &mut Server, mut input: impl BufRead, output: impl Write) -> io::Result<()> {
    let (output, failure, cancel) = (RefCell::new(output), RefCell::new(None), server.cancel());
    let say = |text: &str| {
        let mut output = output.borrow_mut();
        if let Err(error) = writeln!(output, "{text}").and_then(|()| output.flush()) {
            failure.replace(Some(error));
            cancel.signal();
        }
    };
    let mut line = b"info".to_vec();
    while !line.is_empty() {
        // The host has been told of any error.
        _ = server.answer(&line, &say);
        if let Some(error) = failure.take() {
            return if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) };
        }
        if server.has_exited() {
            break;
        }
        line = server.ponder_while(|| read_line(&mut input))?;
    }
    Ok(())
}

/// Of a line that is too long, only as much is kept as shows that.
fn read_line(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)?;
    if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(line)
}
