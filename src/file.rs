//! Reading a user's file of a bounded size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};

/// Parses the first `most_bytes` of a file. An error names the file, and its `kind`.
pub fn read_as<T>(
    kind: &str,
    most_bytes: usize,
    path: &Path,
    parse: fn(&[u8]) -> Result<T>,
) -> Result<T> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(most_bytes as u64).read_to_end(&mut bytes))
        .map_err(|error| Error::Invalid(error.to_string()))
        .and_then(|_| parse(&bytes))
        .map_err(|error| error.within(format!("can't use '{}' as a {kind}: ", path.display())))
}
