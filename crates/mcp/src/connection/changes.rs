//! Follows an upstream's changes once, for however many callers watch them.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::streams::LONGEST_RETRY;
use super::{Audience, Call, Connection, Fault, POST_TIMEOUT, Party, Question};
use crate::Trace;
use crate::json::{self, Builder, Object};
use crate::rpc::{self, Reply, RpcError};

const URIS: &str = "resourceSubscriptions";
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Tools,
    Prompts,
    Resources,
    /// Updates of the resource with this URI.
    Resource(String),
    /// Logs outside any call, from an upstream that has only one caller.
    Logs,
}

impl Topic {
    pub const LISTS: [Self; 3] = [Self::Tools, Self::Prompts, Self::Resources];

    pub fn of(method: &str, params: &Object) -> Option<Self> {
        match method {
            "notifications/resources/updated" => Some(Self::Resource(params.text("uri")?.into())),
            _ => Self::LISTS.into_iter().find(|topic| topic.method() == method),
        }
    }

    pub fn uri(&self) -> Option<&str> {
        if let Self::Resource(uri) = self { Some(uri) } else { None }
    }

    pub fn method(&self) -> &'static str {
        match self {
            Self::Tools => "notifications/tools/list_changed",
            Self::Prompts => "notifications/prompts/list_changed",
            Self::Resources => "notifications/resources/list_changed",
            Self::Resource(_) => "notifications/resources/updated",
            Self::Logs => "notifications/message",
        }
    }

    /// The capability that the topic belongs to.
    pub fn capability(&self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Prompts => "prompts",
            Self::Resources | Self::Resource(_) => "resources",
            Self::Logs => "logging",
        }
    }

    /// Whether a server with these capabilities can be subscribed to for it.
    pub fn is_in(&self, capabilities: &Object) -> bool {
        let feature = if self.uri().is_some() { "subscribe" } else { "listChanged" };
        capabilities.object(self.capability()).is_true(feature)
    }

    /// The topics that the filter of a modern subscription asks for.
    pub fn from_filter(filter: &Object) -> Vec<Self> {
        let lists = Self::LISTS.into_iter().filter(|list| filter.is_true(&list.flag()));
        let uris: BTreeSet<String> = filter.read(URIS).unwrap_or_default();
        lists.chain(uris.into_iter().map(Self::Resource)).collect()
    }

    /// Adds the `notifications` member, which is the filter for these topics.
    pub fn write_filter(topics: &[Self], params: Builder) -> Builder {
        let (mut filter, mut uris) = (params.open("notifications"), Vec::new());
        for topic in topics {
            match topic {
                Self::Resource(uri) => uris.push(uri),
                list => filter = filter.raw(&list.flag(), "true"),
            }
        }
        filter.maybe(URIS, (!uris.is_empty()).then(|| json::write(&uris)).as_deref()).close()
    }

    fn flag(&self) -> String {
        format!("{}ListChanged", self.capability())
    }
}

pub trait Watcher: Send + Sync {
    /// Must not wait.
    fn changed(&self, topic: &Topic, params: &Object);
}

/// Who watches what. It outlives connections, so a restart loses no subscription.
#[derive(Default)]
pub struct Hub(Mutex<HashMap<Topic, Vec<Arc<dyn Watcher>>>>);

impl Hub {
    /// Refuses a new topic when there are already `most`.
    pub fn add(&self, topic: &Topic, watcher: &Arc<dyn Watcher>, most: usize) -> bool {
        let mut topics = self.0.lock();
        let has_room = topics.len() < most || topics.contains_key(topic);
        if has_room {
            topics.entry(topic.clone()).or_default().push(watcher.clone());
        }
        has_room
    }

    /// Says whether that was the topic's last watcher.
    pub fn remove(&self, topic: &Topic, watcher: &Arc<dyn Watcher>) -> bool {
        let mut topics = self.0.lock();
        let Some(watchers) = topics.get_mut(topic) else { return false };
        if let Some(at) = watchers.iter().position(|other| Arc::ptr_eq(other, watcher)) {
            watchers.swap_remove(at);
        }
        watchers.is_empty() && topics.remove(topic).is_some()
    }

    pub fn is_watched(&self) -> bool {
        !self.0.lock().is_empty()
    }

    /// Has every watcher list again.
    pub fn announce_lists(&self) {
        Topic::LISTS.iter().for_each(|list| self.publish(list, &Object::default()));
    }

    pub fn publish(&self, topic: &Topic, params: &Object) {
        let watchers = self.0.lock().get(topic).cloned();
        for watcher in watchers.unwrap_or_default() {
            watcher.changed(topic, params);
        }
    }
}

/// The topics that the upstream has been asked for. Dropping a guard ends a modern subscription.
pub type Following = tokio::sync::Mutex<HashMap<Topic, Option<DropGuard>>>;

/// Opens once a subscription is acknowledged, or has ended.
struct Acknowledgement(CancellationToken, Weak<Connection>);

impl Audience for Acknowledgement {
    fn party(&self) -> Option<Party> {
        None
    }

    fn notify(&self, _: &str, _: &Object) {
        // No notice arrived before its start, and none will after its end.
        self.1.upgrade().inspect(|connection| connection.last_read.doubt());
        self.0.cancel();
    }

    fn ask(&self, _: Question) {}
}

impl Connection {
    /// Whether the upstream may report something that someone is waiting for.
    pub fn is_followed(&self) -> bool {
        self.context.hub.0.lock().keys().any(|topic| self.hello().reports(topic))
    }

    pub fn hub(&self) -> &Hub {
        &self.context.hub
    }

    pub fn follow_all(self: &Arc<Self>) {
        let topics: Vec<_> = self.context.hub.0.lock().keys().cloned().collect();
        topics.into_iter().for_each(|topic| drop(self.follow_later(topic)));
    }

    /// Follows in the background. The receiver resolves when that is over.
    pub fn follow_later(self: &Arc<Self>, topic: Topic) -> oneshot::Receiver<()> {
        let (connection, (done, over)) = (self.clone(), oneshot::channel());
        self.spawn(async move {
            let _ = connection.follow(&topic).await;
            drop(done);
        });
        over
    }

    /// Subscribes or unsubscribes upstream, to match whether anyone watches the topic now.
    pub async fn follow(self: &Arc<Self>, topic: &Topic) -> Result<Reply, Fault> {
        let mut following = self.following.lock().await;
        let is_wanted = self.context.hub.0.lock().contains_key(topic)
            || (*topic == Topic::Tools && self.last_read.is_kept());
        if is_wanted == following.contains_key(topic) {
            return Ok(Ok(rpc::empty()));
        }
        following.remove(topic);
        let (reply, guard) = match topic {
            _ if self.hello().is_modern() && is_wanted => self.listen(topic).await,
            Topic::Resource(uri) if !self.hello().is_modern() => {
                let method =
                    if is_wanted { "resources/subscribe" } else { "resources/unsubscribe" };
                let (uri, mut params) = (json::quote(uri), Object::default());
                params.set("uri", &uri);
                let sending = self.send(Call::new(method, &params, Trace::OFF), false);
                let reply = tokio::time::timeout(POST_TIMEOUT, sending).await;
                (reply.map_err(|_| super::timed_out(self.stage(), POST_TIMEOUT))??, None)
            }
            _ => (Ok(rpc::empty()), None),
        };
        if is_wanted && reply.is_ok() {
            following.insert(topic.clone(), guard);
        }
        Ok(reply)
    }

    async fn listen(self: &Arc<Self>, topic: &Topic) -> (Reply, Option<DropGuard>) {
        if !self.hello().reports(topic) {
            return (Err(RpcError::method_not_found()), None);
        }
        let params = Topic::write_filter(std::slice::from_ref(topic), Builder::new(0)).finish_raw();
        let (acknowledged, stop) = (CancellationToken::new(), CancellationToken::new());
        let audience: Arc<dyn Audience> =
            Arc::new(Acknowledgement(acknowledged.clone(), Arc::downgrade(self)));
        let connection = self.clone();
        let listening = async move {
            let params = Object::of(&params);
            let call = Call::new("subscriptions/listen", &params, Trace::OFF);
            let call = Call { audience: Some(&audience), ..call };
            let mut pause = SHORTEST_PAUSE;
            loop {
                let began = tokio::time::Instant::now();
                let outcome = connection.send(call, true).await;
                audience.notify("", &params);
                if matches!(outcome, Ok(Err(_))) {
                    return;
                }
                pause = if began.elapsed() > LONGEST_RETRY { pause / 2 } else { pause * 2 };
                pause = pause.clamp(SHORTEST_PAUSE, LONGEST_RETRY);
                tokio::time::sleep(pause).await;
            }
        };
        let guard = stop.clone().drop_guard();
        self.spawn(async move {
            stop.run_until_cancelled(listening).await;
        });
        let _ = tokio::time::timeout(POST_TIMEOUT, acknowledged.cancelled()).await;
        (Ok(rpc::empty()), Some(guard))
    }
}
