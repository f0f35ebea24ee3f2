//! Verifies a provider's JWTs. What holds for good is checked apart from what depends on the time
//! and the endpoint, so that the first can be remembered.

use jsonwebtoken::{AlgorithmFamily, crypto, dangerous, decode_header};
use serde_json::{Map, Value};
use toolyard_api::{TokenFault, limits};

use super::Keys;

/// How far a provider's clock may be ahead of ours.
const SKEW_SECONDS: u64 = 10;

pub type Claims = Map<String, Value>;

/// What a token that its issuer has signed says of its own validity.
pub struct Verified {
    pub subject: String,
    /// In Unix seconds, as is `not_before`.
    pub expires_at: u64,
    pub not_before: u64,
    pub audiences: Vec<String>,
    /// Separated by spaces.
    pub scope: String,
}

/// What a token says, which anyone may have written.
pub fn unverified_claims(token: &str) -> Option<Claims> {
    dangerous::insecure_decode_claims(token).ok()
}

impl Keys {
    /// Checks the signature and the issuer. [`Verified::check`] does the rest.
    pub async fn verify(&self, token: &str) -> Result<(Verified, Claims), TokenFault> {
        let (message, signature) = token.rsplit_once('.').ok_or(TokenFault::Malformed)?;
        let claims = Some(token).filter(|token| token.len() <= limits::VALUE);
        let claims = claims.and_then(unverified_claims).ok_or(TokenFault::Malformed)?;
        if signature.is_empty() {
            return Err(TokenFault::Unsigned);
        }
        let header = decode_header(token).ok().filter(|header| header.crit.is_none());
        let header = header.ok_or(TokenFault::Malformed)?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(TokenFault::Symmetric);
        }
        if claims.get("iss").and_then(Value::as_str) != Some(&self.issuer) {
            return Err(TokenFault::WrongIssuer);
        }
        let id = header.kid.as_deref();
        let keys = self.holding(id).await?;
        keys.named(id).next().ok_or(TokenFault::UnknownKey)?;
        let mut fitting = keys.named(id).filter(|key| key.family() == header.alg.family());
        if !fitting.any(|key| {
            crypto::verify(signature, message.as_bytes(), key, header.alg).unwrap_or_default()
        }) {
            return Err(TokenFault::BadSignature);
        }
        Ok((Verified::of(&claims)?, claims))
    }
}

impl Verified {
    fn of(claims: &Claims) -> Result<Self, TokenFault> {
        let time = |value: &Value| value.as_f64().map(|seconds| seconds as u64);
        let subject = claims.get("sub").and_then(Value::as_str);
        let subject = subject.filter(|text| !text.is_empty() && !text.contains('\0'));
        // Okta and Microsoft Entra have their own name for it.
        let scopes = claims.get("scope").or(claims.get("scp")).into_iter().flat_map(texts);
        Ok(Self {
            scope: scopes.collect::<Vec<_>>().join(" "),
            subject: subject.ok_or(TokenFault::NoSubject)?.to_owned(),
            expires_at: claims.get("exp").and_then(time).ok_or(TokenFault::NoExpiry)?,
            not_before: claims.get("nbf").map_or(Some(0), time).ok_or(TokenFault::Malformed)?,
            audiences: claims.get("aud").into_iter().flat_map(texts).map(String::from).collect(),
        })
    }

    /// `now` is in Unix seconds.
    pub fn check(&self, audience: &str, now: u64) -> Result<(), TokenFault> {
        if self.expires_at <= now {
            Err(TokenFault::Expired)
        } else if self.not_before > now + SKEW_SECONDS {
            Err(TokenFault::NotYetValid)
        } else if self.audiences.is_empty() {
            Err(TokenFault::NoAudience)
        } else if !self.audiences.iter().any(|named| named == audience) {
            Err(TokenFault::WrongAudience)
        } else {
            Ok(())
        }
    }
}

/// A claim that is one string, or a list of them.
pub(super) fn texts(claim: &Value) -> impl Iterator<Item = &str> {
    let items = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}
