//! The parts that every request shares, wired together.

use std::sync::{Arc, Weak};

use anyhow::{Context, Result};
use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;
use toolyard_api::OauthAccess;
use toolyard_auth::Accounts;
use toolyard_auth::google::GoogleTokens;
use toolyard_auth::issuer::Issuer;
use toolyard_auth::provider::ProviderSignIns;
use toolyard_mcp::relay::{Limits, Relay};
use toolyard_mcp::{Settings, Upstreams};
use toolyard_oauth::{Http, Reach};
use toolyard_runner::Runner;
use toolyard_store::{Listener, Store, Touched};

use crate::activity::Recorder;
use crate::cli::{ServeOptions, secret_variable};
use crate::endpoints::{Endpoints, People, ReplicaName};
use crate::metrics::Metrics;
use crate::registry::Registry;
use crate::upstream_accounts::UpstreamAccounts;
use crate::vault::Vault;
use crate::watch::Watch;
use crate::web::proxies::Proxies;
use crate::web::site::Site;

pub struct App {
    pub site: Site,
    pub proxies: Proxies,
    pub replica: ReplicaName,
    pub store: Store,
    pub accounts: Accounts,
    pub sign_ins: ProviderSignIns,
    pub issuer: Issuer,
    pub vault: Arc<Vault>,
    pub registry: Registry,
    pub runner: Runner,
    pub upstreams: Upstreams,
    pub upstream_accounts: UpstreamAccounts,
    pub endpoints: Endpoints,
    pub activity: Arc<Recorder>,
    pub watch: Arc<Watch>,
    pub metrics: Arc<Metrics>,
    /// Cancelled by a signal, after which the process is no longer ready.
    pub draining: CancellationToken,
    /// Cancelled when it stops listening. An answer that would wait for good must end then.
    pub stopping: CancellationToken,
}

impl App {
    pub async fn open(
        options: &ServeOptions,
        storage: &toolyard_store::Config,
        site: Site,
    ) -> Result<Arc<Self>> {
        let admin_token = secret_variable("TOOLYARD_ADMIN_TOKEN")?;
        let store = Store::open(storage).await?;
        let google = GoogleTokens::new(options.google_token_url.clone());
        let vault = Arc::new(Vault::new(store.clone(), google));
        let runner =
            Runner::new(options.children.config(&storage.data_dir, storage.database_files()?))
                .context("Cannot prepare to run child processes")?;
        let upstream_accounts = UpstreamAccounts::new(store.clone(), vault.clone(), site.clone());
        let grants = Some(Arc::new(upstream_accounts.clone()) as _);
        let watch = Arc::new(Watch::new(store.clone()));
        let settings = Settings { grants, lookout: Some(watch.clone()), ..Settings::default() };
        let upstreams = Upstreams::with_settings(runner.clone(), vault.clone(), settings);
        let metrics = Arc::new(Metrics::new());
        let activity = Arc::new(Recorder::new(options.activity.retention(), metrics.clone()));
        let relay = Relay::new(upstreams.clone(), activity.clone(), Limits::default());
        toolyard_oauth::trust_hosts(options.oauth_hosts.clone());
        // Only an admin can name a provider, and a company's own is often on its private network.
        let http = Http::new(Reach::Anywhere);
        let people = People::new(&store, &activity, http.clone(), site.clone());
        let redirect_uri = crate::oauth::sign_in_callback(&site);
        let app = Arc::new(Self {
            sign_ins: ProviderSignIns { store: store.clone(), http, redirect_uri },
            issuer: Issuer::new(store.clone(), site.to_string(), site.endpoint_url("")),
            endpoints: Endpoints::new(&store, &activity, relay, people, site.clone()),
            site,
            proxies: Proxies(options.trusted_proxies.clone()),
            replica: options.replica.clone().unwrap_or_default(),
            accounts: Accounts::new(store.clone(), admin_token),
            registry: Registry::new(&options.registry_url)?,
            store,
            vault,
            runner,
            upstreams,
            upstream_accounts,
            activity,
            watch,
            metrics,
            draining: CancellationToken::new(),
            stopping: CancellationToken::new(),
        });
        app.store.set_listener(Arc::downgrade(&app) as Weak<dyn Listener>);
        app.store.follow().await?;
        Recorder::start(&app);
        Watch::start(&app);
        Ok(app)
    }

    /// Whose tokens an endpoint takes.
    pub async fn issuer_of(&self, oauth: &OauthAccess) -> toolyard_store::Result<String> {
        if oauth.is_builtin() {
            return Ok(self.site.to_string());
        }
        Ok(self.store.provider(&oauth.provider).await?.issuer)
    }

    /// Stops every child process, and writes what is left of the activity.
    pub async fn close(&self) {
        self.watch.stop();
        self.upstreams.shutdown().await;
        self.endpoints.relay.shutdown().await;
        self.upstream_accounts.close().await;
        self.activity.finish().await;
        self.store.close().await;
    }
}

/// The one place where what is kept in memory learns of a change, whichever replica made it.
impl Listener for App {
    fn committed<'a>(&'a self, touched: &'a Touched) -> BoxFuture<'a, ()> {
        touched.records.iter().for_each(|id| self.activity.health.forget(id));
        self.watch.catch_up(touched);
        self.upstream_accounts.catch_up(touched);
        if touched.secrets || touched.everything {
            self.vault.forget();
        }
        Box::pin(async move {
            self.endpoints.catch_up(touched).await;
            touched.retired.iter().for_each(|id| self.upstreams.retire(id));
            touched.deleted.iter().for_each(|id| self.upstreams.forget(id));
            for place in &touched.accounts {
                if let Some(id) = &place.server_id {
                    self.upstreams.retire_account(id, place.person.as_deref());
                }
            }
        })
    }

    fn fell_behind(&self) {
        self.endpoints.check_open_requests();
    }
}
