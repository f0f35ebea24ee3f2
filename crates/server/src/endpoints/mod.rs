//! `/mcp/{slug}`: finds the endpoint, checks the caller, and hands the request to the relay.
//!
//! Once an endpoint and a key have been used, a call here needs no SQL and no task.

mod access;
mod affinity;
mod agent;
mod cache;
mod directory;
mod guard;
mod keys;
mod limit;
mod people;
mod refusal;

use std::collections::HashSet;
use std::sync::Arc;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use http::HeaderMap;
use tokio::sync::watch;
use toolyard_api::TokenFault;
use toolyard_authorizer::Auth;
use toolyard_mcp::relay::Relay;
use toolyard_store::{Store, Touched};

use self::access::{Credential, Pass};
pub use self::affinity::ReplicaName;
use self::cache::{Cache, Unavailable};
pub use self::directory::target_of;
use self::directory::{Directory, Served};
use self::guard::Guard;
use self::keys::{Key, Keys};
pub use self::people::People;
use self::refusal::{Cause, Refusal};
use crate::activity::Recorder;
use crate::app::App;
use crate::web::site::Site;

pub struct Endpoints {
    pub relay: Relay,
    directory: Arc<Cache<Directory>>,
    keys: Arc<Cache<Keys>>,
    people: People,
    /// Has every open request checked again.
    changes: watch::Sender<()>,
}

pub async fn serve(app: &Arc<App>, slug: &str, request: Request) -> Response {
    let changes = app.endpoints.changes.subscribe();
    let served = match find(app, slug, request.headers()).await {
        Ok(served) => served,
        Err(refusal) => return refusal.into_response(),
    };
    pass_on(app, &served, changes, request).await.unwrap_or_else(|refusal| {
        app.activity.record_refusal(refusal.entry(&served));
        refusal.answer_at(&served, &app.site)
    })
}

async fn find(app: &App, slug: &str, headers: &HeaderMap) -> Result<Arc<Served>, Refusal> {
    if !app.site.admits_host(headers) {
        return Err(Cause::ForeignHost.into());
    }
    if !app.site.admits_origin(headers) {
        return Err(Cause::ForeignOrigin.into());
    }
    app.endpoints.refuse_if_behind().await?;
    Ok(app.endpoints.directory.find(&app.store, slug).await?.ok_or(Cause::NoEndpoint)?)
}

async fn pass_on(
    app: &Arc<App>,
    served: &Arc<Served>,
    changes: watch::Receiver<()>,
    mut request: Request,
) -> Result<Response, Refusal> {
    let endpoints = &app.endpoints;
    let credential = Credential::of(&request, served);
    let pass = endpoints.check(served, &credential).await?;
    if let Pass::Key(key) = &pass {
        key.note_use(&app.activity);
        if let Some(limit) = &key.limit {
            let charged = Box::pin(limit::charge(limit, request)).await;
            request = charged.map_err(|cause| Refusal::of_key(key, cause))?;
        }
    }
    app.replica.remove_from(request.headers_mut());
    let relaying =
        endpoints.relay.handle(served.endpoint.clone(), pass.caller(), pass.auth(), request);
    let mut guard = Guard::new(served.clone(), credential, pass, changes);
    let mut response = guard.during(endpoints, relaying).await?.map(Body::new);
    app.replica.add_to(response.headers_mut());
    if response.body().size_hint().exact().is_some() {
        return Ok(response);
    }
    Box::pin(endpoints.catch_up_stream(served)).await;
    let next = |(app, mut guard, mut chunks): (Arc<App>, Guard, BodyDataStream)| async move {
        let chunk = guard.during(&app.endpoints, chunks.next()).await.ok()??;
        Some((chunk, (app, guard, chunks)))
    };
    let guarded =
        |body: Body| futures::stream::unfold((app.clone(), guard, body.into_data_stream()), next);
    Ok(response.map(|body| Body::from_stream(guarded(body))))
}

impl Endpoints {
    pub fn new(
        store: &Store,
        activity: &Arc<Recorder>,
        relay: Relay,
        people: People,
        site: Site,
    ) -> Self {
        Self {
            relay,
            people,
            directory: Cache::new(Directory {
                store: store.clone(),
                activity: activity.clone(),
                site,
            }),
            keys: Cache::new(Keys { store: store.clone(), activity: activity.clone() }),
            changes: watch::Sender::new(()),
        }
    }

    pub async fn at(&self, slug: &str) -> Option<Arc<Served>> {
        self.refuse_if_behind().await.ok()?;
        self.directory.find(self.store(), slug).await.ok().flatten()
    }

    /// The error is None when the records cannot be read.
    pub async fn check_token(
        &self,
        served: &Served,
        token: &str,
    ) -> Result<Arc<Auth>, Option<TokenFault>> {
        let person = self.people.check(served, token, toolyard_auth::unix_now()).await;
        person.map(|person| person.auth.clone()).map_err(|refusal| refusal.token_fault())
    }

    /// Makes a committed change hold, for new requests and for open ones.
    pub async fn catch_up(&self, touched: &Touched) {
        if touched.everything || !touched.keys.is_empty() || !touched.users.is_empty() {
            self.renew_keys(touched).await;
        }
        self.people.catch_up(touched).await;
        if touched.everything || !touched.records.is_empty() {
            self.renew_records(touched).await;
        }
        self.check_open_requests();
    }

    pub fn check_open_requests(&self) {
        self.changes.send_replace(());
    }

    /// A replica that has lost the database cannot know what has been revoked.
    async fn refuse_if_behind(&self) -> Result<(), Unavailable> {
        let store = self.store();
        (store.is_current() || Box::pin(store.catch_up()).await).then_some(()).ok_or(Unavailable)
    }

    fn store(&self) -> &Store {
        &self.directory.source().store
    }

    async fn renew_keys(&self, touched: &Touched) {
        let is_stale = |key: &Key| {
            touched.everything
                || touched.keys.contains(&*key.id)
                || key.grant.user_id.as_ref().is_some_and(|id| touched.users.contains(id))
        };
        let renewed = self.keys.renew(is_stale).await.into_iter();
        let ended =
            renewed.filter(|(_, now)| now.as_ref().is_none_or(|k| k.grant.is_owner_disabled));
        let ended: HashSet<_> = ended.map(|(before, _)| before.id.clone()).collect();
        self.relay.disconnect(|_, caller| caller.id().is_some_and(|id| ended.contains(id)));
    }

    /// Sessions and streams go on where the endpoint is still at its address, and shared and
    /// judged as before.
    async fn renew_records(&self, Touched { everything, records: ids, .. }: &Touched) {
        let is_stale = |served: &Served| {
            *everything
                || ids.contains(served.id())
                || served.parts.iter().any(|id| ids.contains(id))
        };
        let mut ended = ids.clone();
        for (before, now) in self.directory.renew(is_stale).await {
            let is_alike = |now: &Arc<Served>| {
                now.id() == before.id()
                    && now.sharing() == before.sharing()
                    && now.access.authorizer == before.access.authorizer
            };
            match now.filter(is_alike) {
                Some(now) => {
                    ended.remove(now.id());
                    self.relay.endpoint_changed(&now.endpoint);
                }
                None => drop(ended.insert(before.id().to_owned())),
            }
        }
        self.relay.disconnect(|endpoint, _| ended.contains(endpoint));
    }

    /// A stream that has just opened may have missed a change since its endpoint was found.
    async fn catch_up_stream(&self, served: &Arc<Served>) {
        match self.current(served).await {
            Ok(Some(now)) if Arc::ptr_eq(&now, served) => {}
            Ok(Some(now)) if now.access.authorizer == served.access.authorizer => {
                self.relay.endpoint_changed(&now.endpoint)
            }
            _ => self.relay.disconnect(|endpoint, _| endpoint == served.id()),
        }
    }

    /// The endpoint as it is now, unless it has left its address.
    async fn current(&self, served: &Served) -> Result<Option<Arc<Served>>, Unavailable> {
        Ok(self.directory.get(&served.slug).await?.filter(|now| now.id() == served.id()))
    }
}
