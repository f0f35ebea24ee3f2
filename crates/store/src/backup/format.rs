//! The backup file: JSON lines, from a header to a checksum. `docs/backup.md` describes it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::query::Value;
use crate::{Error, Result};

const FORMAT: &str = "toolyard-backup";
const FORMAT_VERSION: u32 = 1;
const HEADER_BYTES: u64 = 4 << 10;
/// Well above the largest row, which is a server's 64 MiB list of tools, sealed.
const LINE_BYTES: u64 = 256 << 20;

pub(super) type Row = Vec<Option<Value>>;

/// What every version of the format starts with.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Opening<T> {
    format: String,
    format_version: u32,
    #[serde(flatten)]
    rest: T,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Header {
    pub schema_version: i64,
    pub toolyard_version: String,
    pub created_at: String,
    pub key_fingerprint: String,
}

/// Precedes a table's rows.
#[derive(Serialize, Deserialize)]
pub(super) struct Heading {
    pub table: String,
    pub columns: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Ending {
    sha256: String,
}

pub(super) enum Entry {
    Table(Heading),
    Row(Row),
}

pub(super) struct Writer<W: Write> {
    file: BufWriter<W>,
    hash: Sha256,
}

impl<W: Write> Writer<W> {
    pub fn begin(file: W, header: Header) -> io::Result<Self> {
        let mut writer =
            Self { file: BufWriter::with_capacity(1 << 16, file), hash: Sha256::new() };
        writer.add(&Opening {
            format: FORMAT.into(),
            format_version: FORMAT_VERSION,
            rest: header,
        })?;
        Ok(writer)
    }

    pub fn add(&mut self, entry: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        self.hash.update(&line);
        self.file.write_all(&line)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.add(&Ending { sha256: hex::encode(self.hash.clone().finalize()) })?;
        self.file.flush()
    }
}

pub(super) struct Reader<'a> {
    path: &'a Path,
    file: BufReader<File>,
    hash: Sha256,
    line: Vec<u8>,
    number: u64,
}

impl<'a> Reader<'a> {
    pub fn open(path: &'a Path) -> Result<(Self, Header)> {
        let name = path.display();
        // Asked before opening it, since opening a pipe waits for a writer.
        if !fs::metadata(path).map_err(Error::at(path))?.is_file() {
            return Err(Error::Setup(format!("{name} is not a regular file, as a backup is.")));
        }
        let file = BufReader::with_capacity(1 << 16, File::open(path).map_err(Error::at(path))?);
        let mut reader = Self { path, file, hash: Sha256::new(), line: Vec::new(), number: 0 };
        reader.advance(HEADER_BYTES)?;
        let opening = serde_json::from_slice::<Opening<serde_json::Value>>(reader.text());
        let Some(opening) = opening.ok().filter(|opening| opening.format == FORMAT) else {
            return Err(Error::Setup(format!(
                "{name} is not a Toolyard backup, which is UTF-8 text that starts with \
                 {{\"format\":\"{FORMAT}\". If it was compressed or converted, undo that first."
            )));
        };
        if opening.format_version > FORMAT_VERSION {
            return Err(reader.too_new());
        }
        let header = Header::deserialize(opening.rest);
        let header = header.map_err(|_| reader.damaged("its header is incomplete"))?;
        reader.add_to_hash();
        Ok((reader, header))
    }

    /// None at the end, which is reached only if the checksum holds.
    pub fn next(&mut self) -> Result<Option<Entry>> {
        if !self.advance(LINE_BYTES)? {
            return Err(self.cut_short());
        }
        if self.line.len() as u64 == LINE_BYTES {
            return Err(self.damaged(&format!("line {} has over 256 MiB", self.number)));
        }
        let text = self.text();
        let entry = if text.starts_with(b"[") {
            serde_json::from_slice(text).map(Entry::Row)
        } else if let Ok(Ending { sha256 }) = serde_json::from_slice(text) {
            return self.end(&sha256).map(|()| None);
        } else {
            serde_json::from_slice(text).map(Entry::Table)
        };
        let entry = entry.map_err(|error| match error.is_eof() && !self.line.ends_with(b"\n") {
            true => self.cut_short(),
            false => self.damaged(&format!("line {} cannot be read", self.number)),
        })?;
        self.add_to_hash();
        Ok(Some(entry))
    }

    fn end(&mut self, sha256: &str) -> Result<()> {
        if hex::encode(self.hash.clone().finalize()) != sha256 {
            return Err(self.damaged("its content does not match its checksum"));
        }
        if self.advance(HEADER_BYTES)? {
            return Err(self.damaged(&format!("line {} comes after its checksum", self.number)));
        }
        Ok(())
    }

    /// Reads the next line that is not blank, or as much of it as is allowed.
    fn advance(&mut self, most_bytes: u64) -> Result<bool> {
        loop {
            self.line.clear();
            self.number += 1;
            let read = self.file.by_ref().take(most_bytes).read_until(b'\n', &mut self.line);
            let has_line = read.map_err(Error::at(self.path))? > 0;
            if !has_line || !self.text().is_empty() {
                return Ok(has_line);
            }
        }
    }

    /// Without what an editor or a transfer adds: a byte order mark, and spaces or CR at its ends.
    fn text(&self) -> &[u8] {
        self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line).trim_ascii()
    }

    fn add_to_hash(&mut self) {
        self.hash = self.hash.clone().chain_update(self.text()).chain_update("\n");
    }

    fn cut_short(&self) -> Error {
        self.damaged("it is cut short")
    }

    pub fn damaged(&self, cause: &str) -> Error {
        Error::Setup(format!("The backup {} is damaged: {cause}.", self.path.display()))
    }

    pub fn too_new(&self) -> Error {
        let name = self.path.display();
        Error::Setup(format!("A newer version of Toolyard wrote {name}. Upgrade to restore it."))
    }
}
