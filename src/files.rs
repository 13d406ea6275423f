//! Reads and writes small files whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, ensure};

use crate::text;

const MOST_BYTES: u64 = 1 << 20;

/// A small text file, however it was saved.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let mut saved = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut saved))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(saved.len() as u64 <= MOST_BYTES, "{} is over 1 MiB, so it must be the wrong file", path.display());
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
