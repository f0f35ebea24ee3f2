//! Puts this replica's name in front of its session ids, for a load balancer to route by.

use std::str::FromStr;

use http::{HeaderMap, HeaderName, HeaderValue};

const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
const LONGEST_NAME: usize = 63;

/// Blank text is no name, so that a variable may be left empty.
#[derive(Clone, Debug, Default)]
pub struct ReplicaName {
    /// The name and a dot, or nothing.
    prefix: String,
}

impl ReplicaName {
    pub fn add_to(&self, response: &mut HeaderMap) {
        if !self.prefix.is_empty()
            && let Some(id) = response.get_mut(SESSION)
            && let Ok(tagged) = [self.prefix.as_bytes(), id.as_bytes()].concat().try_into()
        {
            *id = tagged;
        }
    }

    /// Another replica's name stays, so its session is not found here.
    pub fn remove_from(&self, request: &mut HeaderMap) {
        if !self.prefix.is_empty()
            && let Some(id) = request.get_mut(SESSION)
            && let Some(rest) = id.as_bytes().strip_prefix(self.prefix.as_bytes())
            && let Ok(plain) = HeaderValue::from_bytes(rest)
        {
            *id = plain;
        }
    }
}

impl FromStr for ReplicaName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim().to_ascii_lowercase();
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if !is_plain || name.len() > LONGEST_NAME {
            return Err(format!("use up to {LONGEST_NAME} letters, digits and hyphens"));
        }
        Ok(Self { prefix: if name.is_empty() { name } else { name + "." } })
    }
}
