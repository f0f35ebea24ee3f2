//! Streams an endpoint's changes: to a modern subscription, or on a legacy session's GET.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use futures::future::join_all;
use http::StatusCode;
use parking_lot::Mutex;
use tokio::sync::watch;
use toolyard_api::{RawJson, limits};

use super::answer::{Answer, invalid_params};
use super::authorize::LISTEN;
use super::dispatch::{Client, Stop};
use super::line::Level;
use super::post::Request;
use super::response::Mailbox;
use super::session::Session;
use super::{Caller, Endpoint, Serves, Shared, Upstream, Visit};
use crate::connection::{Topic, Watcher};
use crate::json::{Builder, Object};
use crate::pool::{Watch, overloaded};
use crate::rpc::{self, Reply, RpcError, meta};

/// Resources that one session or subscription watches.
const RESOURCES: usize = 200;

/// Writes changes to whichever stream its client has open.
#[derive(Default)]
pub struct Ear {
    mailbox: Mutex<Weak<Mailbox>>,
    pub level: Mutex<Level>,
    /// The id of a modern subscription.
    subscription: Option<RawJson>,
}

impl Ear {
    /// Lets go of a stream that has ended.
    pub fn detach(&self) {
        *self.mailbox.lock() = Weak::new();
    }

    fn stamp(&self, message: Builder, meta: &Object) -> Builder {
        if self.subscription.is_none() && meta.iter().all(|(name, _)| name == meta::SUBSCRIPTION) {
            return message;
        }
        let kept = message.open("_meta").members(meta, &[meta::SUBSCRIPTION]);
        kept.maybe(meta::SUBSCRIPTION, self.subscription.as_deref())
    }
}

impl Watcher for Ear {
    fn changed(&self, topic: &Topic, params: &Object) {
        let mailbox = self.mailbox.lock().upgrade();
        if let Some(mailbox) = mailbox
            && (*topic != Topic::Logs || self.level.lock().admits(params))
        {
            let notice = rpc::notification(topic.method()).members(params, &["_meta"]);
            mailbox.send(&self.stamp(notice, &params.object("_meta")).finish());
        }
    }
}

/// The open streams, by caller. Dropping a sender ends its stream.
#[derive(Default)]
pub struct Listeners(Mutex<HashMap<Caller, Vec<watch::Sender<Arc<Endpoint>>>>>);

/// A stream's place among the listeners, through which it learns of edits.
struct Listener<'a> {
    visit: &'a Visit,
    /// None only while being dropped.
    endpoint: Option<watch::Receiver<Arc<Endpoint>>>,
}

impl Listeners {
    pub fn update(&self, endpoint: &Arc<Endpoint>) {
        for listener in self.0.lock().values().flatten() {
            if listener.borrow().id == endpoint.id {
                listener.send_replace(endpoint.clone());
            }
        }
    }

    pub fn end_all(&self, is_out: &impl Fn(&str, &Caller) -> bool) {
        for (caller, own) in self.0.lock().iter_mut() {
            own.retain(|listener| !is_out(&listener.borrow().id, caller));
        }
    }
}

impl<'a> Listener<'a> {
    fn join(visit: &'a Visit, most: usize) -> Option<Self> {
        let mut listeners = visit.relay.listeners.0.lock();
        let own = listeners.entry(visit.caller.clone()).or_default();
        (own.len() < most).then(|| {
            let (sender, receiver) = watch::channel(visit.endpoint.clone());
            own.push(sender);
            Self { visit, endpoint: Some(receiver) }
        })
    }

    /// Keeps the watches, and renews them at each edit, until the stream is told to end.
    async fn follow(
        &mut self,
        client: &Client,
        topics: &[Topic],
        ear: &Arc<Ear>,
        mut watches: Vec<Watch>,
    ) {
        while let Some(edits) = &mut self.endpoint
            && edits.changed().await.is_ok()
        {
            let endpoint = edits.borrow_and_update().clone();
            // The earlier ones are dropped last, so what stays watched is never unsubscribed.
            let renewed = self.visit.relay.watch_all(&endpoint, client, topics, ear).await;
            drop(std::mem::replace(&mut watches, renewed));
            for list in topics.iter().filter(|topic| Topic::LISTS.contains(topic)) {
                ear.changed(list, &Object::default());
            }
        }
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        self.endpoint = None;
        let mut listeners = self.visit.relay.listeners.0.lock();
        if let Some(own) = listeners.get_mut(&self.visit.caller) {
            own.retain(|listener| !listener.is_closed());
            if own.is_empty() {
                listeners.remove(&self.visit.caller);
            }
        }
    }
}

impl Shared {
    async fn watch(
        &self,
        upstream: &Upstream,
        client: &Client,
        topic: &Topic,
        ear: &Arc<Ear>,
    ) -> Result<Watch, Stop> {
        self.admit_to(upstream, client, LISTEN, &Object::default()).await.map_err(Stop::Denied)?;
        let lane = self.lane(upstream, client).await?;
        Ok(self.upstreams.watch(&upstream.target, &lane, topic.clone(), ear.clone())?)
    }

    /// Returns once the running servers report the topics. The others will when they start.
    async fn watch_all(
        &self,
        endpoint: &Endpoint,
        client: &Client,
        topics: &[Topic],
        ear: &Arc<Ear>,
    ) -> Vec<Watch> {
        let mut watching = Vec::new();
        for upstream in endpoint.upstreams() {
            for topic in topics {
                let watch = self.watch(upstream, client, topic, ear);
                watching.push(tokio::time::timeout(self.limits.patience, watch));
            }
        }
        let watches = join_all(watching).await.into_iter();
        let watches: Vec<_> = watches.filter_map(|watch| watch.ok()?.ok()).collect();
        let asking: Vec<_> = watches.iter().map(Watch::catch_up).collect();
        let _ = tokio::time::timeout(self.limits.patience, join_all(asking)).await;
        watches
    }
}

impl Visit {
    pub(super) async fn listen(&self, client: &Client, request: &Request<'_>) -> Reply {
        let filter = request.params.get("notifications").and_then(|f| Object::parse(f.get()));
        let filter = filter.ok_or_else(|| invalid_params("notifications must be an object."))?;
        let mut topics = Topic::from_filter(&filter);
        check_resources(topics.iter().filter_map(Topic::uri))?;
        if !self.allow_stream() {
            return Err(invalid_params("A subscription must accept text/event-stream."));
        }
        let most = self.relay.limits.subscriptions;
        let mut listener = Listener::join(self, most)
            .ok_or_else(|| overloaded(format!("A caller may have {most} subscriptions.")))?;
        let offer = self.relay.offer(&self.endpoint, client).await;
        topics.retain(|topic| topic.is_in(&Object::of(&offer.capabilities)));

        let ear = Arc::new(Ear { subscription: Some(request.id.to_owned()), ..Ear::default() });
        let watches = self.relay.watch_all(&self.endpoint, client, &topics, &ear).await;
        topics.retain(|topic| topic.uri().is_none() || watches.iter().any(|w| w.topic == *topic));
        let accepted = rpc::notification("notifications/subscriptions/acknowledged");
        let accepted = ear.stamp(Topic::write_filter(&topics, accepted), &Object::default());
        {
            // Nothing may come before the acknowledgement, or be missed after it.
            let mut mailbox = ear.mailbox.lock();
            self.mailbox.send(&accepted.finish());
            *mailbox = Arc::downgrade(&self.mailbox);
        }
        if !topics.is_empty() {
            listener.follow(client, &topics, &ear, watches).await;
        }
        let end = Builder::new(0).text("resultType", "complete");
        Ok(ear.stamp(end, &Object::default()).finish_raw())
    }

    pub(super) async fn stream(&self, session: &Session) -> Answer {
        let (client, ear) = (&session.client(&self.envelope), &session.ear);
        // A session has one stream, so the limit on sessions is the limit on these.
        let listener = Listener::join(self, usize::MAX);
        let streaming = async {
            *ear.mailbox.lock() = Arc::downgrade(&self.mailbox);
            let offer = self.relay.offer(&self.endpoint, client).await;
            let lists = Topic::LISTS.into_iter();
            let lists = lists.filter(|list| list.is_in(&Object::of(&offer.capabilities)));
            let topics: Vec<_> = lists.chain([Topic::Logs]).collect();
            let watches = self.relay.watch_all(&self.endpoint, client, &topics, ear).await;
            self.mailbox.nudge();
            listener?.follow(client, &topics, ear, watches).await;
            Some(())
        };
        session.replace_stream().run_until_cancelled(streaming).await;
        Answer::empty(StatusCode::OK)
    }

    /// `resources/subscribe` or `resources/unsubscribe`. The server hears of a resource's first
    /// subscriber and of its last.
    pub(super) async fn subscription(&self, session: &Session, request: &Request<'_>) -> Reply {
        let Serves::Server(upstream) = &self.endpoint.serves else {
            return Err(RpcError::method_not_found());
        };
        let uri = request.params.text("uri").ok_or_else(|| invalid_params("uri is missing."))?;
        let earlier = session.subscriptions.lock().remove(&*uri);
        if request.method == "resources/unsubscribe" {
            return Ok(rpc::empty());
        }
        let topic = Topic::Resource(uri.to_string());
        let watch = match earlier {
            Some(watch) => watch,
            None => {
                let client = session.client(&self.envelope);
                self.relay.watch(upstream, &client, &topic, &session.ear).await?
            }
        };
        check_resources(session.subscriptions.lock().keys().map(String::as_str).chain([&*uri]))?;
        watch.confirm(&upstream.target).await??;
        session.subscriptions.lock().insert(uri.into_owned(), watch);
        Ok(rpc::empty())
    }
}

fn check_resources<'a>(uris: impl Iterator<Item = &'a str>) -> Result<(), RpcError> {
    match uris.enumerate().all(|(index, uri)| index < RESOURCES && uri.len() <= limits::URL) {
        true => Ok(()),
        false => Err(invalid_params(&format!(
            "At most {RESOURCES} resources can be watched, with URIs of {} bytes.",
            limits::URL
        ))),
    }
}
