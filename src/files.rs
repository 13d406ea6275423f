//! Reads and writes small files whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use anyhow::{Context, ensure};

use crate::text;

/// Enough of a file's metadata to see that it was changed or replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileStamp(u64, u64, i64, i64);

impl FileStamp {
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self(file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
    }
}

/// A small text file, however it was saved.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    read_text_up_to(path, 1)
}

pub fn read_text_up_to(path: &Path, mebibytes: u64) -> anyhow::Result<String> {
    let (mut saved, most_bytes) = (Vec::new(), mebibytes << 20);
    File::open(path)
        .and_then(|file| file.take(most_bytes + 1).read_to_end(&mut saved))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        saved.len() as u64 <= most_bytes,
        "{} is over {mebibytes} MiB, so it must be the wrong file",
        path.display()
    );
    Ok(text::decode(&saved).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Replaces a file that only its owner may read. A crash leaves the old content or the new.
pub fn replace_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let fresh = path.with_added_extension("new");
    let mut file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&fresh)?;
    file.write_all(content)?;
    file.sync_all()?;
    fs::rename(fresh, path)
}
