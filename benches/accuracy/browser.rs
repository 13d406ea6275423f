//! A browser that tests one line after another, since starting one costs as much as a test.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use speedd_lab::line::Namespace;

const PAGE_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/accuracy/page.js");

pub struct Browser {
    driver: Child,
    pub namespace: Option<Arc<Namespace>>,
}

impl Browser {
    pub fn launch(name: &str, namespace: Option<Namespace>) -> Result<Self> {
        let mut node = Command::new("node");
        node.args([PAGE_SCRIPT, name]).args(namespace.as_ref().map(Namespace::name));
        let driver = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot run node")?;
        let mut browser = Self { driver, namespace: namespace.map(Arc::new) };
        browser.open("about:blank").context("run `npm ci` first")?;
        Ok(browser)
    }

    pub fn open(&mut self, url: &str) -> Result<()> {
        let reply = self.ask(url)?;
        ensure!(reply == "ready\n", "the page did not open: {}", reply.trim());
        Ok(())
    }

    pub fn test(&mut self) -> Result<Vec<u8>> {
        Ok(self.ask("start")?.into_bytes())
    }

    fn ask(&mut self, command: &str) -> Result<String> {
        writeln!(self.driver.stdin.as_mut().context("no input")?, "{command}")?;
        let mut reply = String::new();
        BufReader::new(self.driver.stdout.as_mut().context("no output")?).read_line(&mut reply)?;
        Ok(reply)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes its input, on which it ends the browser.
        let _ = self.driver.wait();
    }
}
