use std::process::{Child, Command};

use anyhow::ensure;

pub fn run(program: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> anyhow::Result<String> {
    let output = Command::new(&program).args(args).output()?;
    ensure!(
        output.status.success(),
        "{} {args:?} failed: {}",
        program.as_ref().display(),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

pub struct KillOnDrop(pub Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
