//! The list of subscribers, as a billing system or a spreadsheet saves it.

use std::net::IpAddr;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::StringRecord;

use super::prefixes::Prefixes;
use crate::config::Network;
use crate::config::plans::{Plan, position};
use crate::files::read_text_up_to;
use crate::text::{folded, printable};

pub const LONGEST_ID: usize = 128;
const MOST_MEBIBYTES: u64 = 64;

pub struct Subscriber {
    /// Empty in a row that only gives a network its plan.
    pub id: Box<str>,
    /// Its place in `[[plans]]`.
    pub plan: Option<usize>,
    line: u64,
}

#[derive(Default)]
pub struct SubscriberList {
    rows: Vec<Subscriber>,
    prefixes: Prefixes,
}

impl SubscriberList {
    pub fn read(path: &Path, plans: &[Plan]) -> Result<Self> {
        let list = Self::parse(&read_text_up_to(path, MOST_MEBIBYTES)?, plans);
        list.map_err(|error| anyhow!("{}: {}", path.display(), printable(&format!("{error:#}"))))
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// With the length of the prefix that matched.
    pub(super) fn at(&self, address: IpAddr) -> Option<(u8, &Subscriber)> {
        self.prefixes.longest(address).map(|(length, place)| (length, &self.rows[place]))
    }

    pub(super) fn plan_of(&self, id: &str) -> Option<usize> {
        self.rows.iter().filter(|row| row.id.eq_ignore_ascii_case(id)).find_map(|row| row.plan)
    }

    fn parse(text: &str, plans: &[Plan]) -> Result<Self> {
        // Excel names its separator in a line of its own.
        let is_content = |line: &str| !line.trim().is_empty() && !line.starts_with('#') && !line.starts_with("sep=");
        let preamble: Vec<_> = text.split_inclusive('\n').take_while(|line| !is_content(line)).collect();
        let table = &text[preamble.concat().len()..];
        let first = table.lines().next().context("the file is empty")?;
        let separator = b"|\t;,".iter().max_by_key(|separator| first.bytes().filter(|b| b == *separator).count());
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(*separator.unwrap_or(&b','))
            .has_headers(false)
            .flexible(true)
            .from_reader(table.as_bytes());

        let (mut list, mut columns, mut record) = (Self::default(), None, StringRecord::new());
        while reader.read_record(&mut record)? {
            let start = record.position().context("a row has no position")?;
            // A row's position is that of the empty lines above it.
            let empty_lines = table.bytes().skip(start.byte() as usize).take_while(|byte| *byte == b'\n').count();
            let line = start.line() + (preamble.len() + empty_lines) as u64;
            let taken = match &columns {
                Some(columns) => list.add(&record, columns, plans, line),
                None if record[0].trim().parse::<Network>().is_ok() => {
                    list.add(&record, columns.insert(Columns::in_order(record.len())), plans, line)
                }
                None => Columns::named(&record).map(|named| columns = Some(named)),
            };
            taken.with_context(|| format!("line {line}"))?;
        }
        Ok(list)
    }

    fn add(&mut self, record: &StringRecord, columns: &Columns, plans: &[Plan], line: u64) -> Result<()> {
        if record.iter().all(|cell| cell.trim().is_empty()) {
            return Ok(());
        }
        let cell = |column: usize| {
            let cell = record.get(column).with_context(|| format!("it has only {} columns", record.len()))?;
            anyhow::Ok(Some(cell.trim()).filter(|cell| !matches!(*cell, "NULL" | "\\N")).unwrap_or_default())
        };
        let id = cell(columns.id)?;
        ensure!(!id.contains('\n'), "a quotation mark is not closed");
        ensure!(id.chars().count() <= LONGEST_ID, "an id may have at most {LONGEST_ID} characters");
        let plan = match columns.plan.map(cell).transpose()?.filter(|name| !name.is_empty()) {
            Some(name) => Some(position(plans, name).with_context(|| format!("{name:.64?} is not in [[plans]]"))?),
            None => None,
        };
        for column in &columns.addresses {
            for address in cell(*column)?.split([' ', ',', ';', '\n']).filter(|address| !address.is_empty()) {
                let Network(network) = address.parse().map_err(anyhow::Error::msg)?;
                let other = self.prefixes.insert(network, self.rows.len()).and_then(|place| self.rows.get(place));
                if let Some(other) = other.filter(|other| *other.id != *id || other.plan != plan) {
                    bail!("{address} has another id or plan in line {}", other.line);
                }
            }
        }
        self.rows.push(Subscriber { id: id.into(), plan, line });
        Ok(())
    }
}

struct Columns {
    addresses: Vec<usize>,
    id: usize,
    plan: Option<usize>,
}

impl Columns {
    fn in_order(count: usize) -> Self {
        Self { addresses: vec![0], id: 1, plan: (count > 2).then_some(2) }
    }

    /// Each list of names begins with the surest, so `ip` is taken before `address`, which may be a street's.
    fn named(header: &StringRecord) -> Result<Self> {
        let names: Vec<String> =
            header.iter().map(|name| folded(name).chars().filter(|c| c.is_alphanumeric()).collect()).collect();
        let matching = |wanted: &[&str]| -> Vec<usize> {
            (0..names.len()).filter(|column| wanted.contains(&names[*column].as_str())).collect()
        };
        let first_of = |choices: &[&[&str]]| choices.iter().map(|wanted| matching(wanted)).find(|all| !all.is_empty());
        let only = |what: &str, choices: &[&[&str]]| match first_of(choices).as_deref() {
            Some([one, other, ..]) => bail!("both {:?} and {:?} could be the {what}", &header[*one], &header[*other]),
            found => Ok(found.map(|columns| columns[0])),
        };
        let missing =
            |what| format!("no column is named {what}; name the columns address, id and plan, or leave the header out");
        let numeric =
            ["ip", "ipaddress", "ipv4", "ipv4address", "ipv6", "ipv6address", "ipv6prefix", "prefix", "cidr", "subnet"];
        let ids: [&[&str]; 3] = [
            &["subscriberid", "customerid", "accountid", "customernumber", "accountnumber"],
            &["id"],
            &["subscriber", "customer", "account", "username"],
        ];
        Ok(Self {
            addresses: first_of(&[&numeric, &["address", "addressorprefix", "network"]])
                .with_context(|| missing("address"))?,
            id: only("id", &ids)?.with_context(|| missing("id"))?,
            plan: only("plan", &[&["plan", "planname"], &["tariff", "tarif", "product", "package"]])?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<SubscriberList> {
        let plan = |name: &str| Plan {
            name: name.to_owned(),
            download_mbps: 1.0,
            upload_mbps: 1.0,
            networks: Default::default(),
        };
        SubscriberList::parse(text, &[plan("Giga"), plan("Home 100"), plan("Büro")])
    }

    #[test]
    fn the_usual_exports_read_alike() {
        for text in [
            "100.64.0.7,C-1,Home 100\n",
            "# exported\n\n100.64.0.7 | C-1 | home100",
            "address,id,plan\n100.64.0.7/32,C-1,Home\u{a0}100\n,,\n",
            "sep=;\nTariff;Address;Customer ID;ID;IP address\n\"HOME 100\";\"Main St, 5\";C-1;17;100.64.0.7\n",
            "ipv6_prefix\tipv4\tsubscriber\tplan\n\\N\t100.64.0.6, 100.64.0.7\tC-1\tHome 100\n",
            "100.64.0.0/22,,Giga\n100.64.0.7,C-1,Home 100\n100.64.0.7,C-1,Home 100\n",
        ] {
            let list = parse(text).unwrap_or_else(|error| panic!("{text}: {error:#}"));
            let (_, found) = list.at("::ffff:100.64.0.7".parse().unwrap()).expect(text);
            assert_eq!((&*found.id, found.plan, list.plan_of("c-1")), ("C-1", Some(1), Some(1)), "{text}");
        }
        assert_eq!(parse("100.64.0.7,C-1,BU\u{308}RO").unwrap().plan_of("C-1"), Some(2));
    }

    #[test]
    fn a_fault_names_its_line() {
        for (text, fault) in [
            ("\n", "the file is empty"),
            ("#\naddress,id,plan\n\n\n1.2.3.400,a,Giga", "line 5: \"1.2.3.400\" is not an address"),
            ("1.2.3.4,a,Giga\n1.2.3.5,b,Gigga", "line 2: \"Gigga\" is not in [[plans]]"),
            ("1.2.3.4,a,Giga\n1.2.3.5,b", "line 2: it has only 2 columns"),
            ("1.2.3.4,a,Giga\n\n1.2.3.4,b,Giga", "line 3: 1.2.3.4 has another id or plan in line 1"),
            ("1.2.3.4,\"a,Giga\n1.2.3.5,b,Giga", "line 1: a quotation mark is not closed"),
            ("ip,customer,account", "line 1: both \"customer\" and \"account\" could be the id"),
            ("where,who", "line 1: no column is named address"),
        ] {
            let error = format!("{:#}", parse(text).err().expect(text));
            assert!(error.starts_with(fault), "{error}");
        }
    }
}
