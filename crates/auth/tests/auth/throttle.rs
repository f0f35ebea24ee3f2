//! The limits on password guesses. The addresses here are only keys: nothing is sent.

use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use toolyard_auth::throttle::{
    FREE_GUESSES, Guess, INTERVAL, PROXY_SHARES, Source, Throttle, WAITING,
};
use toolyard_store::{Config, Store};

struct Door {
    throttle: Throttle,
    now: SystemTime,
    _folder: TempDir,
}

impl Door {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let config =
            Config { data_dir: folder.path().into(), database_url: None, master_key: None };
        let throttle = Throttle::new(Store::open(&config).await.unwrap());
        Self { throttle, now: SystemTime::now(), _folder: folder }
    }

    async fn exhausted_by(source: &Source) -> Self {
        let door = Self::new().await;
        for _ in 0..FREE_GUESSES {
            assert!(door.guess(source, "ada").await.is_ok());
        }
        door
    }

    async fn guess(&self, source: &Source, name: &str) -> Result<Guess<'_>, Duration> {
        self.throttle.admit(source.clone(), name, self.now).await.unwrap()
    }
}

fn at(address: &str) -> Source {
    Source::at(address.parse().unwrap())
}

#[tokio::test]
async fn after_the_free_guesses_there_is_one_for_each_interval() {
    let source = at("192.0.2.1");
    let mut door = Door::exhausted_by(&source).await;
    assert_eq!(door.guess(&source, "ＡＤＡ").await.err(), Some(INTERVAL));
    door.now += INTERVAL;
    assert!(door.guess(&source, "ada").await.is_ok());
    assert!(door.guess(&source, "ada").await.is_err());
}

#[tokio::test]
async fn guesses_that_overtake_each_other_are_all_free() {
    let (mut door, source) = (Door::new().await, at("192.0.2.1"));
    for _ in 0..FREE_GUESSES {
        assert!(door.guess(&source, "ada").await.is_ok());
        door.now -= Duration::from_millis(1);
    }
    assert!(door.guess(&source, "ada").await.is_err());
}

#[tokio::test]
async fn a_stranger_locks_out_no_one_else() {
    let door = Door::exhausted_by(&at("192.0.2.1")).await;
    assert!(door.guess(&at("192.0.2.2"), "ada").await.is_ok());
    assert!(door.guess(&Source::Known("id".into()), "ada").await.is_ok());
    assert!(door.guess(&at("192.0.2.1"), "grace").await.is_ok());
}

#[tokio::test]
async fn the_right_password_forgives_earlier_guesses() {
    let source = at("192.0.2.1");
    let mut door = Door::exhausted_by(&source).await;
    door.now += INTERVAL;
    door.guess(&source, "ada").await.unwrap().was_right().await.unwrap();
    assert!(door.guess(&source, "ada").await.is_ok());
}

#[tokio::test]
async fn one_source_cannot_fill_the_queue() {
    let (door, source, mut waiting) = (Door::new().await, at("192.0.2.1"), Vec::new());
    for name in 0..WAITING {
        waiting.push(door.guess(&source, &name.to_string()).await.unwrap());
    }
    assert!(door.guess(&source, "ada").await.is_err());
    assert!(door.guess(&at("192.0.2.2"), "ada").await.is_ok());
    waiting.pop();
    assert!(door.guess(&source, "ada").await.is_ok());
}

#[test]
fn an_ipv6_network_is_one_source() {
    assert_eq!(at("2001:db8::1"), at("2001:db8::ffff:2"));
    assert_ne!(at("2001:db8::1"), at("2001:db8:0:1::1"));
    assert_eq!(at("::ffff:192.0.2.1"), at("192.0.2.1"));
}

#[tokio::test]
async fn the_addresses_that_a_proxy_names_share_one_larger_allowance() {
    let (door, proxy) = (Door::new().await, Source::Proxy("127.0.0.1".parse().unwrap()));
    for _ in 0..FREE_GUESSES * PROXY_SHARES {
        assert!(door.guess(&proxy, "ada").await.is_ok());
    }
    assert_eq!(door.guess(&proxy, "ada").await.err(), Some(INTERVAL / PROXY_SHARES));
}
