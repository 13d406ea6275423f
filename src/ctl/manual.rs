//! Writes the man pages and shell completions for the packages, from the sources that they describe.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::config::DaemonArgs;

const SOURCE: &str = concat!("speedd ", env!("CARGO_PKG_VERSION"));
const EXAMPLE_CONFIG: &str = include_str!("../../etc/speedd.toml");

const DAEMON_FILES: &str = r".SH FILES
.TP
.I /etc/speedd.toml
The configuration.
.TP
.I /var/lib/speedd/
Results, byte counters and certificates.
.TP
.I /run/speedd/control.sock
Where speedctl reaches the daemon.
.TP
.IR /etc/sysctl.d/60\-speedd.conf , \ /etc/modules\-load.d/speedd.conf
Written in the tuning mode apply.
.TP
.I /var/lib/speedd\-tuning/undo.json
The settings from before, for
.BR speedctl\ tune\ \-\-undo .
";
const SEE_ALSO: &str = r".SH SEE ALSO
.BR speedctl (1),
.BR speedd.toml (5),
.BR speedd (8),
and the manual in /usr/share/doc/speedd/.
";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to make the folders man1, man5, man8, bash, zsh and fish
    folder: PathBuf,
}

pub fn run(args: Args, speedctl: Command) -> anyhow::Result<ExitCode> {
    write_all(&args.folder, speedctl).with_context(|| format!("cannot write to {}", args.folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn write_all(folder: &Path, speedctl: Command) -> anyhow::Result<()> {
    for name in ["man1", "man5", "man8", "bash", "zsh", "fish"] {
        fs::create_dir_all(folder.join(name))?;
    }
    for (command, section, extra) in [(speedctl, "1", ""), (DaemonArgs::command(), "8", DAEMON_FILES)] {
        let name = command.get_name().to_owned();
        for (shell, file) in
            [(Shell::Bash, name.clone()), (Shell::Zsh, format!("_{name}")), (Shell::Fish, format!("{name}.fish"))]
        {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command.clone(), &name, &mut script);
            fs::write(folder.join(shell.to_string()).join(file), script)?;
        }
        let mut command = command.disable_help_subcommand(true);
        command.build();
        write_pages(&folder.join(format!("man{section}")), &command, section, extra)?;
    }
    Ok(fs::write(folder.join("man5/speedd.toml.5"), config_page(EXAMPLE_CONFIG))?)
}

/// One page for the command, and one for each command below it.
fn write_pages(folder: &Path, command: &Command, section: &str, extra: &str) -> anyhow::Result<()> {
    let man = Man::new(command.clone()).section(section).source(SOURCE).manual("speedd manual");
    let mut page = Vec::new();
    man.render(&mut page)?;
    page.extend([extra, SEE_ALSO].concat().bytes());
    fs::write(folder.join(man.get_filename()), page)?;
    for below in command.get_subcommands().filter(|below| !below.is_hide_set()) {
        write_pages(folder, below, section, "")?;
    }
    Ok(())
}

/// Each run of keys in the example becomes an entry, described by the comment above it.
fn config_page(example: &str) -> String {
    let mut page = format!(
        ".TH SPEEDD.TOML 5 \"\" \"{SOURCE}\" \"speedd manual\"\n\
         .SH NAME\nspeedd.toml \\- the configuration of speedd\n\
         .SH DESCRIPTION\n/etc/speedd.toml is TOML. Every key is optional, and an unknown key is an error.\n\
         Each is shown here with its value in the packaged file.\n\
         Check a change with \\fBspeedd \\-\\-check\\-config\\fR, then run \\fBsystemctl restart speedd\\fR.\n"
    );
    let (mut comment, mut keys) = (String::new(), Vec::new());
    let lines = example.lines().skip_while(|line| !line.starts_with('['));
    for line in lines.chain([""]).map(escape) {
        let is_key = line.contains('=') && !line.starts_with("# ");
        if !is_key && !keys.is_empty() {
            page += &format!(".TP\n{}\n{}", keys.join("\n.TQ\n"), std::mem::take(&mut comment));
            keys.clear();
        }
        if is_key {
            keys.push(format!("\\fB{}\\fR", line.trim_start_matches('#')));
        } else if let Some(text) = line.strip_prefix("# ") {
            comment += &format!("\\&{text}\n");
        } else if line.starts_with('[') {
            page += &format!(".SS {line}\n");
        }
    }
    page + SEE_ALSO
}

/// Backticks alternate between the start and the end of bold type.
fn escape(line: &str) -> String {
    let plain = line.replace('\\', "\\e").replace('-', "\\-");
    let fonts = ["", "\\fB"].into_iter().chain(["\\fR", "\\fB"].into_iter().cycle());
    plain.split('`').zip(fonts).map(|(text, font)| format!("{font}{text}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_config_page_has_every_key_below_its_own_words() {
        let page = config_page("# Intro\n\n[a]\n# Two, `by -x`.\n#one = 1\n#two = 2\n# With x = 1.\nthree = 3\n");
        let entries = ".SS [a]\n.TP\n\\fBone = 1\\fR\n.TQ\n\\fBtwo = 2\\fR\n\\&Two, \\fBby \\-x\\fR.\n.TP\n\\fBthree = 3\\fR\n\\&With x = 1.\n";
        assert!(page.contains(entries), "{page}");
    }
}
