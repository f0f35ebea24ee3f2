//! The pool and its transactions, with a limit on how long PostgreSQL may leave a statement
//! unanswered. The driver sets no TCP keepalive, so one on a cut connection would wait for good.

use std::io::ErrorKind::TimedOut;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use sqlx::any::{AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo};
use sqlx::{Any, AnyConnection, AnyPool, Either, Execute, Executor, SqlStr};

use crate::database::Database;

/// Longer than a frozen replica keeps the write lock, and shorter than the lease on a refresh.
const SILENCE: Duration = Duration::from_secs(45);

#[derive(Debug)]
pub(crate) struct Bounded<T> {
    inner: T,
    /// False on SQLite, which has no connection to lose.
    is_remote: bool,
}

pub(crate) type Transaction = Bounded<sqlx::Transaction<'static, Any>>;

pub(crate) async fn within<T>(
    time: Duration,
    work: impl Future<Output = sqlx::Result<T>>,
) -> sqlx::Result<T> {
    tokio::time::timeout(time, work).await.map_err(|_| std::io::Error::from(TimedOut))?
}

async fn bound<T>(is_remote: bool, work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    if is_remote { within(SILENCE, work).await } else { work.await }
}

impl<'a> Bounded<&'a AnyPool> {
    pub fn new(database: &'a Database) -> Self {
        Self { inner: &database.pool, is_remote: database.is_shared }
    }

    pub async fn begin(self) -> sqlx::Result<Transaction> {
        let Self { inner, is_remote } = self;
        Ok(Bounded { inner: bound(is_remote, inner.begin()).await?, is_remote })
    }
}

impl Transaction {
    pub async fn commit(self) -> sqlx::Result<()> {
        bound(self.is_remote, self.inner.commit()).await
    }

    fn connection(&mut self) -> Bounded<&mut AnyConnection> {
        Bounded { inner: &mut self.inner, is_remote: self.is_remote }
    }
}

type Answers<'e> = BoxStream<'e, sqlx::Result<Either<AnyQueryResult, AnyRow>>>;

impl<'c, T: Executor<'c, Database = Any>> Executor<'c> for Bounded<T> {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, Q: 'q + Execute<'q, Any>>(self, query: Q) -> Answers<'e>
    where
        'c: 'e,
    {
        let answers = self.inner.fetch_many(query);
        if !self.is_remote {
            return answers;
        }
        let next = |mut answers: Answers<'e>| async move {
            Ok(within(SILENCE, answers.try_next()).await?.map(|answer| (answer, answers)))
        };
        stream::try_unfold(answers, next).boxed()
    }

    fn fetch_optional<'e, 'q: 'e, Q: 'q + Execute<'q, Any>>(
        self,
        query: Q,
    ) -> BoxFuture<'e, sqlx::Result<Option<AnyRow>>>
    where
        'c: 'e,
    {
        Box::pin(bound(self.is_remote, self.inner.fetch_optional(query)))
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [AnyTypeInfo],
    ) -> BoxFuture<'e, sqlx::Result<AnyStatement>>
    where
        'c: 'e,
    {
        Box::pin(bound(self.is_remote, self.inner.prepare_with(sql, parameters)))
    }
}

impl<'c> Executor<'c> for &'c mut Transaction {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, Q: 'q + Execute<'q, Any>>(self, query: Q) -> Answers<'e>
    where
        'c: 'e,
    {
        self.connection().fetch_many(query)
    }

    fn fetch_optional<'e, 'q: 'e, Q: 'q + Execute<'q, Any>>(
        self,
        query: Q,
    ) -> BoxFuture<'e, sqlx::Result<Option<AnyRow>>>
    where
        'c: 'e,
    {
        self.connection().fetch_optional(query)
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [AnyTypeInfo],
    ) -> BoxFuture<'e, sqlx::Result<AnyStatement>>
    where
        'c: 'e,
    {
        self.connection().prepare_with(sql, parameters)
    }
}
