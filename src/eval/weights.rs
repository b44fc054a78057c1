//! A network's numbers, and its file. Users store it: this is version 2.
//!
//! A file has four lines of text, and then the fields of `Weights` in order, as little-endian `i16`:
//!
//! ```text
//! hive-core network 2
//! width 32 hidden 32
//! layout HAND:2x14 PLACE:16x7x8x4 ...
//! crc32 1c291ca3
//! ```
//!
//! Version 1 has only the line `hive-core weights 1`. It is 32 by 32, and has fewer features.

use std::borrow::Cow;

use super::layout::*;
use super::policy::{LANES, PRIOR_SCALE};
use crate::error::{Error, Result, quoted};

const NAME: &str = "hive-core network ";
const VERSION: u32 = 2;
const FIRST_HEADER: &[u8] = b"hive-core weights 1\n";

/// The rows of each position group in version 1.
const FIRST_GROUPS: [usize; 12] = [28, 3584, 1664, 768, 512, 256, 1274, 672, 280, 216, 64, 64];

pub const MAX_WIDTH: usize = 1024;
pub const MAX_HIDDEN: usize = 256;
/// Room for the widest network.
pub const MAX_FILE_BYTES: usize = 32 << 20;

/// `network.rs` and `policy.rs` say what the numbers mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weights<Field = Vec<i16>> {
    pub width: usize,
    pub hidden: usize,
    /// `width` numbers for each position row.
    pub embeddings: Field,
    /// `2 * LANES` for each position row.
    pub roles: Field,
    /// `LANES` for each cell row.
    pub cells: Field,
    /// One for each move row.
    pub priors: Field,
    /// `width` numbers for each hidden unit.
    pub dense: Field,
    pub biases: Field,
    pub output: Field,
}

/// A field as it lies in a file. It is read in place, since copies delay the start of an engine.
pub(super) type Stored<'a> = &'a [[u8; 2]];

pub(super) fn decoded(field: Stored) -> Vec<i16> {
    field.iter().map(|&pair| i16::from_le_bytes(pair)).collect()
}

/// The file itself, or the same weights in today's version.
pub(super) fn upgraded(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    Ok(match bytes.strip_prefix(FIRST_HEADER) {
        Some(body) => Weights::from_first_version(body)?.to_bytes().into(),
        None => bytes.into(),
    })
}

fn invalid<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(cause.into()))
}

fn layout() -> Vec<String> {
    let spell = |Shape { name, sizes, .. }: &Shape| {
        format!("{name}:{}", sizes.iter().map(usize::to_string).collect::<Vec<_>>().join("x"))
    };
    POSITION_GROUPS.iter().chain(CELL_GROUPS).chain(MOVE_GROUPS).map(spell).collect()
}

/// Takes the next line of a header, which must begin with `name`, and gives the rest of it.
fn take_line<'a>(bytes: &mut &'a [u8], name: &str) -> Result<&'a str> {
    let end = bytes.iter().position(|&byte| byte == b'\n');
    let line = end.and_then(|end| str::from_utf8(&bytes[..end]).ok()?.strip_prefix(name));
    let (Some(end), Some(line)) = (end, line) else {
        return invalid(format!("its header is damaged, or cut short, at '{}'", name.trim()));
    };
    *bytes = &bytes[end + 1..];
    Ok(line)
}

/// Cuts the rest of a file into fields of these lengths.
fn read_fields<const N: usize>(mut body: &[u8], lengths: [usize; N]) -> Result<[Stored<'_>; N]> {
    let (wanted, found) = (2 * lengths.iter().sum::<usize>(), body.len());
    if found != wanted {
        let fault = if found < wanted { "cut short" } else { "too long" };
        return invalid(format!("it is {fault}: its weights take {wanted} bytes, not {found}"));
    }
    Ok(lengths.map(|length| body.split_off(..2 * length).unwrap_or_default().as_chunks().0))
}

/// For each of today's position rows, the one that it had in version 1, unless its group is newer.
fn first_version_rows() -> impl Iterator<Item = Option<usize>> {
    POSITION_GROUPS.iter().enumerate().flat_map(|(place, group)| {
        let (rows, start) = (group.rows(), FIRST_GROUPS.iter().take(place).sum::<usize>());
        (0..rows).map(move |row| Some(start + row / (rows / FIRST_GROUPS.get(place)?)))
    })
}

impl Weights {
    /// The fields end to end.
    pub fn from_numbers(width: usize, hidden: usize, mut numbers: &[i16]) -> Result<Self> {
        let lengths = Self::lengths(width, hidden)?;
        let (wanted, found) = (lengths.iter().sum::<usize>(), numbers.len());
        if found != wanted {
            return invalid(format!("it has {found} weights where its sizes need {wanted}"));
        }
        let [embeddings, roles, cells, priors, dense, biases, output] =
            lengths.map(|length| numbers.split_off(..length).unwrap_or_default().to_vec());
        Ok(Self { width, hidden, embeddings, roles, cells, priors, dense, biases, output })
    }

    pub fn numbers(&self) -> Vec<i16> {
        self.fields().concat()
    }

    fn fields(&self) -> [&[i16]; 7] {
        let Self { embeddings, roles, cells, priors, dense, biases, output, .. } = self;
        [embeddings, roles, cells, priors, dense, biases, output]
    }

    fn body(&self) -> Vec<u8> {
        self.numbers().into_iter().flat_map(i16::to_le_bytes).collect()
    }

    fn lengths(width: usize, hidden: usize) -> Result<[usize; 7]> {
        if !(1..=MAX_WIDTH).contains(&width) || !(1..=MAX_HIDDEN).contains(&hidden) {
            return invalid(format!(
                "its width must be from 1 to {MAX_WIDTH}, and its hidden units from 1 to \
                 {MAX_HIDDEN}, not {width} and {hidden}"
            ));
        }
        let (roles, cells) = (POSITION_ROWS * 2 * LANES, CELL_ROWS * LANES);
        Ok([POSITION_ROWS * width, roles, cells, MOVE_ROWS, hidden * width, hidden, hidden])
    }

    /// Features that are newer than the file get no weight.
    fn from_first_version(body: &[u8]) -> Result<Self> {
        const SIZE: usize = 32;
        let rows: usize = FIRST_GROUPS.iter().sum();
        let [embeddings, piece_priors, priors, dense, biases, output] =
            read_fields(body, [rows * SIZE, rows, MOVE_ROWS, SIZE * SIZE, SIZE, SIZE])?
                .map(decoded);
        let embedding = |row: Option<usize>| -> [i16; SIZE] {
            std::array::from_fn(|lane| row.map_or(0, |row| embeddings[row * SIZE + lane]))
        };
        // A piece's rows had one weight each. That goes in its first lane, and every cell has 1
        // there. The cells' other lanes differ from each other, so that training can put them to use.
        let role = |row: Option<usize>| -> [i16; 2 * LANES] {
            std::array::from_fn(|lane| row.filter(|_| lane == 0).map_or(0, |row| piece_priors[row]))
        };
        let half = |lane: usize| (PRIOR_SCALE as usize / 2 * (LANES - lane) / LANES) as i16;
        // For each pair of inputs, the file holds each unit's two weights.
        let weight = |unit: usize, input: usize| dense[input / 2 * 2 * SIZE + unit * 2 + input % 2];
        Ok(Self {
            width: SIZE,
            hidden: SIZE,
            embeddings: first_version_rows().flat_map(embedding).collect(),
            roles: first_version_rows().flat_map(role).collect(),
            cells: (0..CELL_ROWS * LANES).map(|index| half(index % LANES)).collect(),
            priors,
            dense: (0..SIZE * SIZE).map(|index| weight(index / SIZE, index % SIZE)).collect(),
            biases,
            output,
        })
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let bytes = upgraded(bytes)?;
        let Weights { width, hidden, embeddings, roles, cells, priors, dense, biases, output } =
            Self::in_place(&bytes)?.0;
        let [embeddings, roles, cells, priors, dense, biases, output] =
            [embeddings, roles, cells, priors, dense, biases, output].map(decoded);
        Ok(Self { width, hidden, embeddings, roles, cells, priors, dense, biases, output })
    }

    /// Checks a file of today's version, and gives its fields and its checksum.
    pub(super) fn in_place(mut bytes: &[u8]) -> Result<(Weights<Stored<'_>>, u32)> {
        if !bytes.starts_with(NAME.as_bytes()) {
            return invalid(format!("it doesn't begin with '{}'", NAME.trim()));
        }
        let version = take_line(&mut bytes, NAME)?;
        if version.parse() != Ok(VERSION) {
            let version = quoted(version);
            return invalid(format!(
                "it has version {version}: it is damaged, or from a later release"
            ));
        }
        let sizes = take_line(&mut bytes, "width ")?.split_once(" hidden ");
        let Some((Ok(width), Ok(hidden))) =
            sizes.map(|(width, hidden)| (width.parse(), hidden.parse()))
        else {
            return invalid("its header is damaged at 'width'");
        };
        let (theirs, ours): (Vec<_>, _) =
            (take_line(&mut bytes, "layout ")?.split(' ').collect(), layout());
        if let Some(place) = (0..theirs.len().max(ours.len()))
            .find(|&place| theirs.get(place).copied() != ours.get(place).map(String::as_str))
        {
            let theirs = theirs.get(place).map_or("nothing".into(), |group| quoted(group));
            let ours = ours.get(place).map_or("nothing".into(), |group| quoted(group));
            return invalid(format!(
                "it is for other features: it has {theirs} where this release has {ours}"
            ));
        }
        let checksum = take_line(&mut bytes, "crc32 ")?;
        let [embeddings, roles, cells, priors, dense, biases, output] =
            read_fields(bytes, Self::lengths(width, hidden)?)?;
        let found = crc32fast::hash(bytes);
        if checksum != format!("{found:08x}") {
            return invalid("it is damaged: its weights don't match its checksum");
        }
        Ok((
            Weights { width, hidden, embeddings, roles, cells, priors, dense, biases, output },
            found,
        ))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body = self.body();
        let (Self { width, hidden, .. }, layout, checksum) =
            (self, layout().join(" "), crc32fast::hash(&body));
        let header = format!(
            "{NAME}{VERSION}\nwidth {width} hidden {hidden}\nlayout {layout}\ncrc32 {checksum:08x}\n"
        );
        [header.as_bytes(), &body].concat()
    }
}
