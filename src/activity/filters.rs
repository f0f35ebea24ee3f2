//! The Activity page's filters, which live in the address.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use toolyard_api::{ActivityQuery, CallOutcome, Period};

use super::entry::{ask_mark, outcome_name, t as words};
use crate::i18n::{Text, common};
use crate::navigation::{self, QueryReader};
use crate::routes::Route;
use crate::ui::{Button, Choice, Icon, SearchBox, Select};

texts! {
    ANY_OUTCOME = "Any outcome", "すべての結果";
    PERIOD = "Period", "期間";
    ANY_TIME = "Any time", "すべての期間";
    HOUR = "Last hour", "過去 1 時間";
    DAY = "Last day", "過去 1 日";
    WEEK = "Last week", "過去 1 週間";
}

pub const PERIODS: [(Period, Text); 3] =
    [(Period::Hour, t::HOUR), (Period::Day, t::DAY), (Period::Week, t::WEEK)];

pub fn from_address() -> Memo<ActivityQuery> {
    let params = use_location().query;
    Memo::new(move |_| {
        let params = params.read();
        let read = QueryReader(&params);
        ActivityQuery {
            endpoint: read.text("endpoint"),
            caller: read.text("caller"),
            tool: read.text("tool"),
            server_id: read.text("serverId"),
            ask_id: read.text("askId"),
            outcome: read.word("outcome"),
            period: read.word("period"),
            ..ActivityQuery::default()
        }
    })
}

pub fn period_select(
    current: impl Fn() -> Option<Period> + Send + Sync + 'static,
    on_pick: impl Fn(Option<Period>) + Send + Sync + 'static,
) -> AnyView {
    let periods =
        [(None, t::ANY_TIME)].into_iter().chain(PERIODS.map(|(period, name)| (Some(period), name)));
    view! { <Select label=t::PERIOD choice=Choice::new(periods, current, on_pick) /> }.into_any()
}

pub fn view(query: Memo<ActivityQuery>) -> AnyView {
    let change = move |edit: &dyn Fn(&mut ActivityQuery)| {
        let mut query = query.get_untracked();
        edit(&mut query);
        navigation::replace(&Route::Activity.href_for(&query));
    };
    let text = |label: Text, field: fn(&mut ActivityQuery) -> &mut Option<String>| {
        let value = Memo::new(move |_| field(&mut query.get()).take().unwrap_or_default());
        let edit = move |text: String| {
            change(&|query| *field(query) = Some(text.clone()).filter(|text| !text.is_empty()))
        };
        view! { <SearchBox label value on_input=edit /> }
    };
    let outcomes = [
        CallOutcome::Ok,
        CallOutcome::ToolError,
        CallOutcome::Failed,
        CallOutcome::Refused,
        CallOutcome::Cancelled,
    ];
    let outcomes = [(None, t::ANY_OUTCOME)]
        .into_iter()
        .chain(outcomes.map(|outcome| (Some(outcome), outcome_name(outcome))));
    let outcome = Choice::new(
        outcomes,
        move || query.read().outcome,
        move |outcome| change(&|query| query.outcome = outcome),
    );
    let period = period_select(
        move || query.read().period,
        move |period| change(&|query| query.period = period),
    );
    let ask = move || {
        let label = words::ASK_CALLS.with(ask_mark(query.read().ask_id.as_deref()?));
        let (name, clear) =
            (common::REMOVE_NAMED.with(&label), move || change(&|query| query.ask_id = None));
        Some(view! { <Button label name icon=Icon::CLOSE on_press=clear /> })
    };
    view! {
        {text(common::ENDPOINT, |query| &mut query.endpoint)}
        {text(words::CALLER, |query| &mut query.caller)}
        {text(common::TOOL, |query| &mut query.tool)}
        <Select label=words::OUTCOME choice=outcome />
        {period}
        {ask}
    }
    .into_any()
}
