//! Disk space that is held back, so that a backup and a deletion still work on a full disk.
//!
//! Both need room: a backup to move the write-ahead log into the database, a deletion to write
//! the log.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use nix::fcntl::posix_fallocate;

/// Enough log to delete some tens of results at once.
const FOR_THE_LOG: u64 = 512 * 1024;
const STEP: u64 = 64 * 1024;

pub struct Reserve(File);

impl Reserve {
    /// Starts empty, so that opening the database can use what the last run held.
    pub fn open(path: &Path) -> io::Result<Self> {
        File::options().write(true).create(true).truncate(true).mode(0o600).open(path).map(Self)
    }

    /// Holds room for the log and for `growth` more bytes of database, or as much as there is.
    pub fn hold(&self, growth: u64) -> io::Result<()> {
        let (held, wanted) = (self.0.metadata()?.len(), FOR_THE_LOG + growth.next_multiple_of(STEP));
        if held > wanted {
            return self.0.set_len(wanted);
        }
        let mut steps = (held..wanted).step_by(STEP as usize);
        steps.try_for_each(|offset| Ok(posix_fallocate(&self.0, offset as _, STEP as _)?))
    }

    pub fn release(&self) -> io::Result<()> {
        self.0.set_len(0)
    }
}
