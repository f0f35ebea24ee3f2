//! Users, sessions and personal tokens.

use std::time::Duration;

use toolyard_api::{ProblemCode, Role};
use toolyard_store::{Store, UserUpdate};

use crate::support::{TestStore, commit, refusal};

#[tokio::test]
async fn two_processes_cannot_each_remove_one_of_the_last_two_admins() {
    let test = TestStore::new().await;
    let other = Store::open(&test.config).await.unwrap();
    let a = commit!(test, create_user("a", Role::Admin, "hash")).await.unwrap();
    let b = commit!(test, create_user("b", Role::Admin, "hash")).await.unwrap();
    let mut first = test.store.begin().await.unwrap();
    let demotion = UserUpdate { role: Some(Role::Viewer), ..UserUpdate::default() };
    first.update_user(&a.id, demotion).await.unwrap();
    let second = async { other.begin().await?.delete_user(&b.id).await };
    let (second, first) = tokio::join!(second, first.commit());
    first.unwrap();
    assert_eq!(refusal(second).code, ProblemCode::LastAdmin);
}

#[tokio::test]
async fn sessions_and_tokens_expire() {
    let test = TestStore::new().await;
    let user = commit!(test, create_user("a", Role::Viewer, "hash")).await.unwrap();
    for (hash, lifetime) in [("live", Duration::from_hours(1)), ("ended", Duration::ZERO)] {
        commit!(test, create_session(&user.id, hash, lifetime)).await.unwrap();
        commit!(test, create_token(&user.id, hash, hash, Some(lifetime))).await.unwrap();
        let expected = (hash == "live").then(|| user.clone());
        assert_eq!(test.store.session_user(hash).await.unwrap(), expected);
        assert_eq!(
            test.store.token_user(hash).await.unwrap(),
            expected.map(|user| (user, hash.into()))
        );
    }
}
