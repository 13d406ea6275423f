//! Turns the Go server's `settings.toml` or the Rust server's `configs.toml` into our config.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use toml::{Table, Value};

use super::row::quote;
use crate::config::server::Server;

const RUST_ONLY: [&str; 4] = ["base_url", "worker_threads", "stats_password", "result_image_theme"];

/// Keys that matter only when they have a value, and what to do about each.
const WITHOUT_EQUIVALENT: [(&str, &str); 8] = [
    ("statistics_password", NEW_PASSWORD),
    ("stats_password", NEW_PASSWORD),
    ("ipinfo_api_key", "speedd calls no outside service; results.provider_database takes an mmdb file"),
    ("server_lat", "speedd shows no distance"),
    ("server_lng", "speedd shows no distance"),
    ("worker_threads", "speedd needs no such setting"),
    ("result_image_theme", "the image takes its colour from page.accent"),
    ("enable_http2", "HTTP/2 lowers the reading, so speedd offers it only on the listeners of [compare]"),
];
const NEW_PASSWORD: &str = "`speedctl hash-password` prints the line that turns /admin on";

#[derive(Default)]
pub struct Conversion {
    config: BTreeMap<&'static str, Table>,
    /// What was not carried over. It never quotes a value, as some are secrets.
    remarks: Vec<String>,
}

/// The old keys that are still to be dealt with.
struct OldSettings<'a> {
    keys: Table,
    /// Relative paths are taken to start beside the file.
    folder: &'a Path,
}

pub fn convert(settings: &Table, folder: &Path) -> anyhow::Result<Conversion> {
    let keys = settings.iter().map(|(key, value)| (key.to_lowercase(), value.clone()));
    let mut old = OldSettings { keys: keys.collect(), folder };
    let telling = ["listen_port", "bind_address", "database_type", "url_base", "base_url"];
    ensure!(
        telling.iter().any(|key| old.keys.contains_key(*key)),
        "it has none of LibreSpeed's settings, such as listen_port or database_type"
    );
    let mut new = Conversion::default();
    new.listeners(&mut old)?;
    new.paths(&mut old)?;
    new.results(&mut old)?;
    for (key, advice) in WITHOUT_EQUIVALENT {
        let value = old.keys.remove(key);
        let is_unset =
            |value: &Value| matches!(value.as_str(), Some("" | "PASSWORD")) || value.as_bool() == Some(false);
        if value.is_some_and(|value| !is_unset(&value)) {
            new.remarks.push(format!("{key}: {advice}"));
        }
    }
    let unknown = old.keys.keys().map(|key| format!("{}: not a LibreSpeed setting", quote(key)));
    new.remarks.extend(unknown);
    Ok(new)
}

impl Conversion {
    fn set(&mut self, section: &'static str, key: &str, value: impl Into<Value>) {
        let section = self.config.entry(section).or_default();
        section.insert(key.to_owned(), value.into());
    }

    fn listeners(&mut self, old: &mut OldSettings) -> anyhow::Result<()> {
        let is_rust = RUST_ONLY.iter().any(|key| old.keys.contains_key(*key));
        let port = old.port("listen_port")?.unwrap_or(if is_rust { 8080 } else { 8989 });
        let ip: IpAddr = match old.text("bind_address")?.as_deref() {
            None => Ipv6Addr::UNSPECIFIED.into(),
            Some("localhost") => [127, 0, 0, 1].into(),
            Some(text) => text
                .trim_matches(['[', ']'])
                .parse()
                .with_context(|| format!("bind_address = {} must be an address, not a name", quote(text)))?,
        };
        let listen = vec![SocketAddr::new(ip, port).to_string()];
        let files = old.path("tls_cert_file")?.zip(old.path("tls_key_file")?);
        if old.flag("enable_tls")? {
            let (cert, key) = files.context("enable_tls needs tls_cert_file and tls_key_file")?;
            self.set("server", "listen", Vec::<String>::new());
            self.set("tls", "listen", listen);
            self.set("tls", "cert", cert.display().to_string());
            self.set("tls", "key", key.display().to_string());
        } else {
            self.set("server", "listen", listen);
        }
        if old.port("proxyprotocol_port")?.is_some() {
            self.remarks.push(
                "proxyprotocol_port: add the port to server.listen and the proxy to \
                 server.trusted_proxies, and set server.proxy_protocol = true"
                    .to_owned(),
            );
        }
        Ok(())
    }

    fn paths(&mut self, old: &mut OldSettings) -> anyhow::Result<()> {
        // The Rust server's stock prefix is one that speedd answers under anyway.
        let rust_base = old.text("base_url")?.filter(|base| base.trim_matches('/') != "backend");
        let base = old.text("url_base")?.or(rust_base).unwrap_or_default();
        if !base.trim_matches('/').is_empty() {
            let server = Server { base_path: format!("/{}/", base.trim_matches('/')), ..Server::default() };
            if let Err(invalid) = server.validate() {
                bail!("the base path {} cannot be used: {}", quote(&base), invalid.message);
            }
            self.set("server", "base_path", server.base_path);
        }
        match old.path("assets_path")? {
            Some(folder) if folder.join("index.html").is_file() => {
                self.set("dialects", "librespeed_front_end", folder.display().to_string());
            }
            Some(_) => self.remarks.push(
                "assets_path: that folder has no index.html; to keep your page, name its folder \
                 in dialects.librespeed_front_end"
                    .to_owned(),
            ),
            None => {}
        }
        Ok(())
    }

    fn results(&mut self, old: &mut OldSettings) -> anyhow::Result<()> {
        let kind = old.text("database_type")?.unwrap_or_default().to_lowercase();
        let file = old.path("database_file")?.unwrap_or(old.folder.join("speedtest.db"));
        for key in ["hostname", "name", "username", "password"] {
            old.keys.remove(&format!("database_{key}"));
        }
        let redacts = old.flag("redact_ip_addresses")?;
        let advice = match kind.as_str() {
            "none" => {
                self.set("results", "store", false);
                return Ok(());
            }
            "" | "memory" => None,
            "sqlite" => Some(format!("bring the old results with `speedctl import {file:?}`")),
            "bolt" => Some("a bolt file cannot be imported".to_owned()),
            _ => Some("export the table speedtest_users as CSV, and import that".to_owned()),
        };
        self.set("results", "address", if redacts { "none" } else { "full" });
        if let Some(advice) = advice {
            // LibreSpeed never deletes, and its links are expected to last.
            self.set("results", "retention", "forever");
            self.remarks.push(format!("database_*: speedd has a database of its own; {advice}"));
        }
        Ok(())
    }

    pub fn to_toml(&self) -> anyhow::Result<String> {
        let comments: String = self.remarks().lines().map(|line| format!("\n# {line}")).collect();
        Ok(format!("{}{comments}\n", toml::to_string(&self.config)?))
    }

    pub fn remarks(&self) -> String {
        let lists = [("No equivalent in speedd", &self.remarks)];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        lists.map(|(heading, list)| format!("{heading}:\n  {}\n", list.join("\n  "))).collect()
    }
}

/// The Go server converts between strings, numbers and booleans, so files hold any of them.
impl OldSettings<'_> {
    fn text(&mut self, key: &str) -> anyhow::Result<Option<String>> {
        let text = match self.keys.remove(key) {
            None => return Ok(None),
            Some(Value::String(text)) => text.trim().to_owned(),
            Some(value @ (Value::Integer(_) | Value::Boolean(_))) => value.to_string(),
            Some(other) => bail!("{key} cannot be of the type {}", other.type_str()),
        };
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    fn flag(&mut self, key: &str) -> anyhow::Result<bool> {
        match self.text(key)?.map(|text| text.to_lowercase()).as_deref() {
            None | Some("false" | "0") => Ok(false),
            Some("true" | "1") => Ok(true),
            Some(text) => bail!("{key} = {} must be true or false", quote(text)),
        }
    }

    /// `None` also for 0, which turns a port off.
    fn port(&mut self, key: &str) -> anyhow::Result<Option<u16>> {
        let Some(text) = self.text(key)? else {
            return Ok(None);
        };
        let port = text.parse().ok();
        let port = port.with_context(|| format!("{key} = {} is not a port", quote(&text)))?;
        Ok(Some(port).filter(|port| *port != 0))
    }

    fn path(&mut self, key: &str) -> anyhow::Result<Option<PathBuf>> {
        let path = self.text(key)?.map(|path| self.folder.join(path));
        Ok(path.map(|path| path.components().collect()))
    }
}
