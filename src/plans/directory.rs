//! Finds a client's subscriber and plan, and keeps the list of subscribers current.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::link::LinkKey;
use super::prefixes::Prefixes;
use super::subscriber_file::SubscriberList;
use crate::api::{Direction, Notice, PlanShare, PlanStatus, TestResult};
use crate::config::Config;
use crate::config::plans::{Plan, position};
use crate::files::FileStamp;
use crate::sync::lock;

/// A file is read once it has stayed the same for this long, so that half of one is not taken for the whole.
const LOOK_AT_FILE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Default)]
pub struct Subscription {
    pub subscriber: Option<String>,
    pub plan: Option<Plan>,
}

impl Subscription {
    pub fn share(&self, result: &TestResult) -> Option<PlanShare> {
        let Plan { name, download_mbps, upload_mbps, .. } = self.plan.clone()?;
        let percent = |direction, plan_mbps: f64| {
            result.direction(direction)?.mbps.map(|mbps| (mbps / plan_mbps * 1000.0).round() / 10.0)
        };
        let download_percent = percent(Direction::Download, download_mbps);
        let upload_percent = percent(Direction::Upload, upload_mbps);
        Some(PlanShare { name, download_mbps, upload_mbps, download_percent, upload_percent })
    }
}

pub struct Directory {
    plans: Vec<Plan>,
    networks: Prefixes,
    key: Option<LinkKey>,
    file: Option<PathBuf>,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    list: Arc<SubscriberList>,
    fault: Option<String>,
}

impl Directory {
    /// Call it inside the runtime.
    pub fn open(config: &Config) -> Arc<Self> {
        let (mut plans, mut networks) = (config.plans.clone(), Prefixes::default());
        for (place, plan) in plans.iter_mut().enumerate() {
            plan.networks.0.drain(..).for_each(|network| _ = networks.insert(network.0, place));
        }
        let (key, file) = (config.has_plans().then(|| LinkKey::of(config)).flatten(), config.subscribers.file.clone());
        let directory = Arc::new(Self { plans, networks, key, file, loaded: Mutex::default() });
        if directory.file.is_some() {
            let stamp = directory.stamp();
            directory.load();
            tokio::spawn(directory.clone().follow_file(stamp));
        }
        directory
    }

    /// Of a plan's network and a row of the file, the longer prefix gives the plan, and in a tie the row does.
    pub fn at(&self, address: IpAddr) -> Subscription {
        if self.plans.is_empty() && self.file.is_none() {
            return Subscription::default();
        }
        let list = lock(&self.loaded).list.clone();
        let row = list.at(address);
        let listed = row.and_then(|(length, row)| Some((length, row.plan?)));
        let plan = self.networks.longest(address).into_iter().chain(listed).max_by_key(|(length, _)| *length);
        self.subscription(row.map_or("", |(_, row)| &row.id), plan.map(|(_, place)| place))
    }

    /// `None` if the link was not made with this server's secret. Without a plan in it, the file's holds.
    pub fn of_link(&self, token: &str) -> Option<Subscription> {
        let claim = self.key.as_ref()?.open(token)?;
        let list = lock(&self.loaded).list.clone();
        let listed = || list.plan_of(&claim.subscriber).filter(|_| !claim.subscriber.is_empty());
        Some(self.subscription(&claim.subscriber, position(&self.plans, &claim.plan).or_else(listed)))
    }

    pub fn status(&self) -> Option<PlanStatus> {
        let loaded = lock(&self.loaded);
        let note = loaded.fault.as_ref().map(|fault| {
            let effect = if loaded.list.rows() > 0 { "The last good list stays in force." } else { "" };
            Notice::new(
                format!("The list of subscribers cannot be used: {fault}. {effect}").trim_end(),
                "Correct the file, and let speedd's user read it. It is read again when it changes.",
            )
        });
        let subscribers = self.file.as_ref().map(|_| loaded.list.rows());
        (subscribers.is_some() || !self.plans.is_empty()).then_some(PlanStatus {
            plans: self.plans.len(),
            subscribers,
            note,
        })
    }

    fn subscription(&self, id: &str, plan: Option<usize>) -> Subscription {
        let subscriber = (!id.is_empty()).then(|| id.to_owned());
        Subscription { subscriber, plan: plan.map(|place| self.plans[place].clone()) }
    }

    fn stamp(&self) -> Option<FileStamp> {
        FileStamp::of(self.file.as_ref()?)
    }

    async fn follow_file(self: Arc<Self>, mut read: Option<FileStamp>) {
        let mut seen = read;
        loop {
            tokio::time::sleep(LOOK_AT_FILE).await;
            let directory = self.clone();
            let look = move || {
                let stamp = directory.stamp();
                let is_due = stamp == seen && stamp != read;
                is_due.then(|| directory.load());
                (stamp, if is_due { stamp } else { read })
            };
            (seen, read) = tokio::task::spawn_blocking(look).await.unwrap_or((seen, read));
        }
    }

    fn load(&self) {
        let Some(path) = &self.file else { return };
        match SubscriberList::read(path, &self.plans) {
            Ok(list) => {
                tracing::info!(rows = list.rows(), "read the list of subscribers");
                // The old list is freed outside the lock.
                let _old = std::mem::replace(&mut *lock(&self.loaded), Loaded { list: Arc::new(list), fault: None });
            }
            Err(error) => {
                tracing::warn!("cannot use the list of subscribers: {error:#}");
                lock(&self.loaded).fault = Some(format!("{error:#}"));
            }
        }
    }
}
