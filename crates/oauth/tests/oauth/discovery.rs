//! Discovery and the client's bounds, against a server on loopback.

use axum::response::Redirect;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;
use toolyard_oauth::{DiscoveryError, Error, Http, Reach, discover, discovery_urls};

async fn serve() -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let tenant = Json(json!({"issuer": format!("{origin}/t/")}));
    let plain = Json(json!({"issuer": format!("{origin}/p"), "token_endpoint": "http://a.test/"}));
    let routes = Router::new()
        .route("/t/.well-known/openid-configuration", get(Redirect::temporary("/moved")))
        .route("/moved", get(tenant))
        .route("/.well-known/oauth-authorization-server/p", get(plain))
        .route("/loop", get(Redirect::temporary("/loop")))
        .route("/large", get(async || vec![b' '; 2 << 20]));
    tokio::spawn(async { axum::serve(listener, routes).await });
    origin
}

#[test]
fn an_issuer_with_a_path_has_three_addresses() {
    let paths = |issuer: &str| -> Vec<String> {
        discovery_urls(&issuer.parse().unwrap()).iter().map(|url| url.path().into()).collect()
    };
    let expected = [
        "/.well-known/oauth-authorization-server/t",
        "/.well-known/openid-configuration/t",
        "/t/.well-known/openid-configuration",
    ];
    assert_eq!(paths("https://a.test/t/"), expected);
    assert_eq!(paths("https://a.test").len(), 2);
}

#[tokio::test]
async fn metadata_must_name_the_very_issuer_and_secure_endpoints() {
    let (origin, http) = (serve().await, Http::new(Reach::Anywhere));
    let find = async |path| discover(&http, &format!("{origin}{path}")).await;
    assert_eq!(find("/t/").await.unwrap().issuer, format!("{origin}/t/"));
    assert!(matches!(find("/t").await, Err(DiscoveryError::Mismatch { .. })));
    assert!(matches!(find("/p").await, Err(DiscoveryError::Insecure(_))));
    assert!(matches!(find("/none").await, Err(DiscoveryError::NotFound { .. })));
    assert!(matches!(find("/t/?a").await, Err(DiscoveryError::Issuer(_))));
}

#[tokio::test]
async fn answers_are_bounded() {
    let (origin, http) = (serve().await, Http::new(Reach::Anywhere));
    for (path, expected) in [("loop", Error::Redirect), ("large", Error::TooLarge)] {
        let url = format!("{origin}/{path}").parse().unwrap();
        assert_eq!(http.get(&url).await.unwrap_err(), expected);
    }
}

#[tokio::test]
async fn a_public_client_refuses_this_server_by_address_and_by_name() {
    let origin = serve().await;
    for host in ["127.0.0.1", "localhost"] {
        let url = format!("{}/moved", origin.replace("127.0.0.1", host)).parse().unwrap();
        let error = Http::new(Reach::Public).get(&url).await.unwrap_err();
        assert!(error.to_string().starts_with(&format!("{host} is a private address")), "{error}");
    }
}
