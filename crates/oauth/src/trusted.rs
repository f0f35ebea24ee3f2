//! The hosts that the operator exempts from the private-address guard.

use std::str::FromStr;
use std::sync::OnceLock;

use url::{Origin, Url};

/// For the whole process, as its proxy variables are.
static TRUSTED: OnceLock<Vec<TrustedHost>> = OnceLock::new();

/// A host, with its port unless that is 443. Blank text is none, so that a variable may be empty.
#[derive(Clone, Debug)]
pub struct TrustedHost(Option<Origin>);

impl TrustedHost {
    /// Only over HTTPS, so that whoever answers has that host's certificate.
    pub fn covers(&self, url: &Url) -> bool {
        self.0.as_ref().is_some_and(|origin| *origin == url.origin())
    }
}

impl FromStr for TrustedHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(Self(None));
        }
        let host = text.strip_prefix("https://").unwrap_or(text).trim_end_matches('/');
        let url = Url::parse(&format!("https://{host}")).ok();
        let url = url.filter(|_| !host.contains(['/', '*', '@', '?', '#']));
        let advice = "give a whole host name, as in login.example.com or login.example.com:8443";
        Ok(Self(Some(url.ok_or(advice)?.origin())))
    }
}

/// Has every guarded client reach these hosts as an unguarded one would. Only the first call counts.
pub fn trust_hosts(hosts: Vec<TrustedHost>) {
    TRUSTED.get_or_init(|| hosts);
}

pub(crate) fn is_trusted(url: &Url) -> bool {
    TRUSTED.get().into_iter().flatten().any(|host| host.covers(url))
}
