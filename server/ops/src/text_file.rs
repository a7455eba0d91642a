//! Reading users' files, and replacing them safely.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use utf_engine::{Limit, MAX_FILE_BYTES};

pub struct TextFile {
    pub text: String,
    /// The encoding that a byte-order mark named.
    marked: Option<&'static Encoding>,
    /// Some bytes did not decode, so writing the text back would lose them.
    is_lossy: bool,
    /// Its lines end in a bare carriage return, which `text` has as a line feed.
    is_cr_only: bool,
}

impl TextFile {
    pub fn read(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > MAX_FILE_BYTES as u64 {
            return Err(io::Error::other(Limit::Size.to_string()));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Self::decode(&bytes)
    }

    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        let (text, _, is_lossy) = UTF_8.decode(bytes);
        if text.bytes().take(256).any(|byte| byte == 0) {
            return Err(io::Error::other("it is not text in UTF-8, nor in UTF-16 with a byte-order mark"));
        }
        let is_cr_only = !text.trim_end().contains('\n') && text.trim_end().contains('\r');
        let text = if is_cr_only { text.replace('\r', "\n") } else { text.into_owned() };
        Ok(Self { text, marked: Encoding::for_bom(bytes).map(|(encoding, _)| encoding), is_lossy, is_cr_only })
    }

    /// Whether every editor finds the same lines and columns in it, and would write the rest back as it is.
    pub fn reads_alike_everywhere(&self) -> bool {
        !self.is_lossy && !self.text.lines().any(|line| line.contains('\r'))
    }

    /// Whether an editor's buffer holds this file. Editors even out line endings, add a last one, and guess encodings.
    pub fn is_shown_as(&self, buffer: &str) -> bool {
        let letters = |text: &str| -> String {
            text.trim_end().chars().filter(|letter| *letter != '\r' && (letter.is_ascii() || !self.is_lossy)).collect()
        };
        letters(&self.text) == letters(buffer)
    }

    /// Replaces the file with `text` in the encoding that it had.
    pub fn rewrite(&self, path: &Path, text: &str) -> Result<()> {
        ensure!(!self.is_lossy, "it is not valid UTF-8, and rewriting it would lose characters");
        let text = if self.marked.is_some() { format!("\u{feff}{text}") } else { text.to_owned() };
        let text = if self.is_cr_only { text.replace('\n', "\r") } else { text };
        let bytes = match self.marked {
            Some(encoding) if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        };
        write_atomically(path, &bytes)
    }
}

/// Writes the whole file or leaves it as it was. An existing file keeps its permissions, and a link stays a link.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically_with(path, |out| out.write_all(bytes))
}

pub fn write_atomically_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
        if existing.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("it is read-only"));
        }
        // Made as any new file is, so that the user's umask applies.
        let create = |path: &Path| fs::File::create_new(path);
        let mut scratch =
            tempfile::Builder::new().prefix(".utf-").make_in(target.parent().unwrap_or(Path::new(".")), create)?;
        if let Some(permissions) = existing {
            scratch.as_file().set_permissions(permissions)?;
        }
        let mut out = io::BufWriter::with_capacity(1 << 16, &mut scratch);
        fill(&mut out).and_then(|()| out.flush())?;
        drop(out);
        scratch.as_file().sync_data()?;
        scratch.persist(&target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
