//! Gets a certificate for one domain from an ACME authority, and renews it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, bail};
use instant_acme::{
    Account, AccountBuilder, AccountCredentials, AuthorizationStatus, ChallengeType, Identifier, KeyAuthorization,
    NewAccount, NewOrder, OrderStatus, RetryPolicy,
};
use jiff::Timestamp;
use rustls::sign::CertifiedKey;
use rustls_pki_types::PrivateKeyDer;
use serde::{Deserialize, Serialize};

use super::certificates::{CertificateSource, Certificates};
use super::crypto;
use crate::config::tls::Tls;
use crate::files::replace_private;
use crate::sync::lock;

/// Doubling from the first, this stays within Let's Encrypt's limits on failed checks.
const FIRST_RETRY: Duration = Duration::from_secs(10 * 60);
const LONGEST_RETRY: Duration = Duration::from_secs(6 * 3600);
/// The authority was not reached, which costs nothing: at boot the network may not be up yet.
const UNREACHED_RETRY: Duration = Duration::from_secs(30);
const LONGEST_ATTEMPT: Duration = Duration::from_secs(180);
/// Sleep is in steps, so that a change of the clock is noticed.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

pub struct Acme {
    config: Tls,
    file: PathBuf,
    certificates: Arc<Certificates>,
    /// The token and the answer of an open http-01 challenge.
    challenge: Mutex<Option<(String, String)>>,
    failure: Mutex<Option<String>>,
}

/// What is kept in the state directory. It is of use only with the same directory.
#[derive(Default, Serialize, Deserialize)]
struct SavedState {
    directory: String,
    account: Option<serde_json::Value>,
    /// The chain and its key, in PEM.
    certificate: String,
}

impl Acme {
    /// Installs the saved certificate, if there is one.
    pub fn new(config: &Tls, state_dir: &Path, certificates: Arc<Certificates>) -> Arc<Self> {
        // The ACME client takes the process's default. This fails only if there is one already.
        let _ = Arc::unwrap_or_clone(crypto::provider()).install_default();
        let file = state_dir.join("acme.json");
        let acme =
            Self { config: config.clone(), file, certificates, challenge: Mutex::default(), failure: Mutex::default() };
        let saved = acme.load().certificate;
        if !saved.is_empty()
            && let Err(error) = acme.certificates.install(&saved, &saved, CertificateSource::Acme)
        {
            tracing::warn!(%error, "the saved certificate is of no use, so a new one is ordered");
        }
        Arc::new(acme)
    }

    /// The body for `/.well-known/acme-challenge/TOKEN`.
    pub fn answer(&self, token: &str) -> Option<String> {
        lock(&self.challenge).clone().filter(|(open, _)| open == token).map(|(_, answer)| answer)
    }

    /// Why the latest attempt failed.
    pub fn failure(&self) -> Option<String> {
        lock(&self.failure).clone()
    }

    pub async fn keep_renewed(self: Arc<Self>) {
        let mut saved = self.load();
        let mut retry = FIRST_RETRY;
        loop {
            if let Some(left) = self.time_until_due() {
                tokio::time::sleep(left.min(LONGEST_SLEEP)).await;
                continue;
            }
            let mut reached = false;
            let attempt = tokio::time::timeout(LONGEST_ATTEMPT, self.renew(&mut saved, &mut reached)).await;
            let failure = attempt
                .context("the authority did not answer in time")
                .flatten()
                .err()
                .map(|error| format!("{error:#}"));
            lock(&self.failure).clone_from(&failure);
            let domain = &self.config.acme_domain;
            let pause = match &failure {
                None => {
                    tracing::info!(domain, "got a new certificate");
                    // A clock far ahead makes even a new certificate look due.
                    if self.time_until_due().is_some() {
                        retry = FIRST_RETRY;
                        continue;
                    }
                    LONGEST_RETRY * 8
                }
                Some(_) if !reached => UNREACHED_RETRY,
                Some(_) => {
                    retry = (retry * 2).min(LONGEST_RETRY * 2);
                    retry / 2
                }
            };
            if let Some(error) = failure {
                tracing::warn!(
                    domain,
                    error = crate::text::printable(&error),
                    "cannot get a certificate; trying again later"
                );
            }
            tokio::time::sleep(pause).await;
        }
    }

    fn time_until_due(&self) -> Option<Duration> {
        let current = self.certificates.current()?;
        let is_ours = current.names.contains(&self.config.acme_domain.to_ascii_lowercase());
        Duration::try_from(current.renewal_time().duration_since(Timestamp::now())).ok().filter(|_| is_ours)
    }

    async fn renew(&self, saved: &mut SavedState, reached: &mut bool) -> anyhow::Result<()> {
        let account =
            self.account(saved).await.with_context(|| format!("no account at {}", self.config.acme_directory))?;
        *reached = true;
        // Only one of ports 443 and 80 needs to reach us, and a router may forward either.
        let mut failures = Vec::new();
        for (kind, port) in [(ChallengeType::TlsAlpn01, 443), (ChallengeType::Http01, 80)] {
            let outcome = self.order(&account, kind).await;
            self.certificates.set_challenge(None);
            *lock(&self.challenge) = None;
            match outcome {
                Ok(certificate) => {
                    self.certificates.install(&certificate, &certificate, CertificateSource::Acme)?;
                    saved.certificate = certificate;
                    return self.save(saved);
                }
                Err(error) => failures.push(format!("on port {port}: {error:#}")),
            }
        }
        let failures = failures.join("; ");
        if failures.contains("accountDoesNotExist") {
            saved.account = None;
        }
        bail!(failures)
    }

    async fn account(&self, saved: &mut SavedState) -> anyhow::Result<Account> {
        let builder: AccountBuilder = match &self.config.acme_ca {
            Some(root) => Account::builder_with_root(root)?,
            None => Account::builder()?,
        };
        if let Some(Ok(credentials)) = saved.account.clone().map(serde_json::from_value::<AccountCredentials>) {
            return Ok(builder.from_credentials(credentials).await?);
        }
        let mail = format!("mailto:{}", self.config.acme_email);
        let contact: &[&str] = if self.config.acme_email.is_empty() { &[] } else { &[&mail] };
        let new = NewAccount { contact, terms_of_service_agreed: true, only_return_existing: false };
        let (account, credentials) = builder.create(&new, self.config.acme_directory.clone(), None).await?;
        saved.account = Some(serde_json::to_value(credentials)?);
        self.save(saved)?;
        Ok(account)
    }

    /// Returns the chain and its key.
    async fn order(&self, account: &Account, kind: ChallengeType) -> anyhow::Result<String> {
        let domain = [Identifier::Dns(self.config.acme_domain.to_ascii_lowercase())];
        let mut order = account.new_order(&NewOrder::new(&domain)).await?;
        let mut authorizations = order.authorizations();
        while let Some(mut authorization) = authorizations.next().await.transpose()? {
            if authorization.status == AuthorizationStatus::Valid {
                continue;
            }
            let mut challenge =
                authorization.challenge(kind.clone()).context("the authority does not offer this check")?;
            let answer = challenge.key_authorization();
            self.certificates.set_challenge(Some(self.challenge_certificate(&answer)?));
            *lock(&self.challenge) = Some((challenge.token.clone(), answer.as_str().to_owned()));
            challenge.set_ready().await?;
        }
        let patience = RetryPolicy::new().timeout(LONGEST_ATTEMPT / 3);
        if !matches!(order.poll_ready(&patience).await, Ok(OrderStatus::Ready)) {
            let mut authorizations = order.authorizations();
            while let Some(mut authorization) = authorizations.next().await.transpose()? {
                if let Some(problem) =
                    authorization.refresh().await?.challenges.iter().find_map(|challenge| challenge.error.as_ref())
                {
                    bail!("{problem}");
                }
            }
            bail!("the authority did not accept the order");
        }
        let key = order.finalize().await?;
        Ok(format!("{}\n{key}", order.poll_certificate(&patience).await?))
    }

    /// RFC 8737: a self-signed certificate that carries the answer's digest.
    fn challenge_certificate(&self, answer: &KeyAuthorization) -> anyhow::Result<CertifiedKey> {
        let mut parameters = rcgen::CertificateParams::new([self.config.acme_domain.to_ascii_lowercase()])?;
        parameters.custom_extensions.push(rcgen::CustomExtension::new_acme_identifier(answer.digest().as_ref()));
        let key = rcgen::KeyPair::generate()?;
        let certificate = parameters.self_signed(&key)?.der().clone();
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        let key = crypto::provider().key_provider.load_private_key(key)?;
        Ok(CertifiedKey::new(vec![certificate], key))
    }

    fn load(&self) -> SavedState {
        let directory = self.config.acme_directory.clone();
        let saved = std::fs::read(&self.file).ok().and_then(|json| serde_json::from_slice::<SavedState>(&json).ok());
        saved.filter(|saved| saved.directory == directory).unwrap_or(SavedState { directory, ..SavedState::default() })
    }

    fn save(&self, saved: &SavedState) -> anyhow::Result<()> {
        replace_private(&self.file, &serde_json::to_vec(saved)?)
            .with_context(|| format!("cannot write {}", self.file.display()))
    }
}
