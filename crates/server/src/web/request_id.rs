//! The id that ties a request's answer to its lines in the log.
//!
//! It is a task-local value and not a tracing span, which would cost every relayed call more.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::future::Either;
use http::{HeaderMap, HeaderName, HeaderValue};

pub const HEADER: HeaderName = HeaderName::from_static("x-request-id");
const LENGTHS: std::ops::RangeInclusive<usize> = 8..=128;

tokio::task_local! {
    static CURRENT: RequestId;
}

#[derive(Clone)]
pub struct RequestId(pub HeaderValue);

impl RequestId {
    /// The one that a proxy has given, if it is well-formed, or a new one.
    pub fn of(headers: &HeaderMap) -> Self {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        let is_well_formed =
            |id: &&HeaderValue| LENGTHS.contains(&id.len()) && id.as_bytes().iter().all(is_plain);
        headers.get(HEADER).filter(is_well_formed).cloned().map_or_else(Self::new, Self)
    }

    /// A count under a random key: it needs no system call, and does not tell how busy we are.
    fn new() -> Self {
        static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let bits = KEY.hash_one(COUNT.fetch_add(1, Ordering::Relaxed));
        let digits: [u8; 16] =
            std::array::from_fn(|place| b"0123456789abcdef"[(bits >> (4 * place)) as usize & 15]);
        Self(HeaderValue::from_bytes(&digits).expect("digits are a header value"))
    }

    /// The id of the request that this task is answering.
    pub fn current() -> Option<String> {
        CURRENT.try_with(|id| id.0.to_str().unwrap_or_default().to_owned()).ok()
    }

    pub fn during<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(self, work)
    }

    /// Hands the current id on to work that runs in another task.
    pub fn carry<F: Future>(work: F) -> impl Future<Output = F::Output> {
        match CURRENT.try_with(Clone::clone) {
            Ok(id) => Either::Left(id.during(work)),
            Err(_) => Either::Right(work),
        }
    }
}
