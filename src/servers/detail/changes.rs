//! How a server's tools differ from the accepted ones, and accepting them.

use leptos::prelude::*;
use toolyard_api::endpoint::{AcceptTools, GetToolReview};
use toolyard_api::{
    Acceptance, PendingTools, Problem, ProblemCode, RawJson, Server, ToolAcceptance, ToolChange,
    ToolReview,
};

use crate::i18n::{Text, common};
use crate::json::{Json, Step};
use crate::load::{Load, Task};
use crate::routes::Route;
use crate::time::Time;
use crate::ui::{
    self, Badge, Button, Diff, Disclosure, Empty, Icon, Look, Notice, ProblemNotice, Tone,
};
use crate::{backend, client};

pub const TAB: &str = "changes";
/// Past this many, each change is drawn when it is opened.
const OPEN: usize = 20;

texts! {
    TITLE = "Changes", "変更";
    CHANGED = "This server has changed its tools.", "このサーバーのツールが変更されました。";
    REVIEW = "Review the changes", "変更を確認";
    COUNT = "Changed tools ({})", "変更されたツール（{} 件）";
    NOTICED = "Compared with the tools last accepted. Noticed", "最後に承認されたツールとの比較です。検出:";
    ACCEPT = "Accept changes", "変更を承認";
    ACCEPTED = "The changes were accepted.", "変更を承認しました。";
    AGAIN = "The tools changed again while you were reading, so nothing was accepted. This is how they are now.", "確認中にツールが再度変更されたため、承認されませんでした。現在の内容を表示しています。";
    WHO_ACCEPTS = "A developer or an admin can accept them.", "開発者または管理者が承認できます。";
    NONE = "No changes to review. If this server adds, removes or rewrites a tool, the difference shows here.", "確認が必要な変更はありません。サーバーがツールを追加、削除、書き換えすると、ここに差分が表示されます。";
    UNSEEN = "This server has not listed its tools yet. Its first list is the baseline.", "このサーバーのツールはまだ取得されていません。最初の一覧が基準になります。";
    PERSONAL = "Each person uses their own account here, so its tools may differ by person and are not compared.", "各自が自分のアカウントを使うため、ツールは人によって異なる場合があり、比較されません。";
    BY = "Last accepted by {}", "最終承認者: {}";
    BASELINE = "The baseline is what revision {} first listed", "基準: リビジョン {} の最初のツール一覧";
    ADDED = "Added", "追加";
    REMOVED = "Removed", "削除";
    REWRITTEN = "Rewritten", "書き換え";
    DEFINITION = "Schemas and annotations", "スキーマとアノテーション";
    SHOW = "Show the difference", "差分を表示";
    MASKED = "Only a masked value differs.", "マスクされた値のみが異なります。";
}

/// The way to the tab, for the others.
pub fn notice(id: &str) -> AnyView {
    let href = Route::Server(id.to_owned()).href_with([("tab", TAB)]);
    view! { <Notice tone=Tone::Warning><p>{t::CHANGED} " " <a href=href>{t::REVIEW}</a></p></Notice> }.into_any()
}

/// A diff that is being read is never swapped for a later one, which would be accepted unseen.
pub fn view(server: Server, is_changed: Memo<bool>, on_accepted: Callback<()>) -> AnyView {
    if server.transport.is_personal() {
        return view! { <Empty message=t::PERSONAL /> }.into_any();
    }
    let id = StoredValue::new(server.id);
    let review = Load::new(move || {
        is_changed.track();
        async move { client::send::<GetToolReview>(&id.get_value(), &()).await }
    });
    let (task, refusal) = (Task::new(), RwSignal::new(None::<Box<Problem>>));
    let accept = move |digest: String| {
        refusal.set(None);
        task.run(async move {
            match client::send::<AcceptTools>(&id.get_value(), &ToolAcceptance { digest }).await {
                Ok(now) => {
                    ui::toast(t::ACCEPTED);
                    if now.pending.is_none() {
                        on_accepted.run(());
                    }
                    review.value.set(Some(now));
                }
                Err(problem) => {
                    refusal.set(Some(problem));
                    review.reload();
                }
            }
        });
    };
    let refused = move || {
        refusal.get().map(|problem| match problem.code {
            ProblemCode::StaleRevision => {
                view! { <Notice tone=Tone::Failed><p>{t::AGAIN}</p></Notice> }.into_any()
            }
            _ => view! { <ProblemNotice problem /> }.into_any(),
        })
    };
    let show = move |ToolReview { accepted, pending }| {
        let Some(accepted) = accepted else {
            return view! { <Empty message=t::UNSEEN /> }.into_any();
        };
        let Some(PendingTools { digest, noticed_at, mut changes }) = pending else {
            return view! { <Empty message=t::NONE /> {acceptance(accepted)} }.into_any();
        };
        let action = match backend::can_write() {
            true => view! { <Button label=t::ACCEPT look=Look::Primary busy=Signal::derive(move || task.is_busy()) on_press=move || accept(digest.clone()) /> }.into_any(),
            false => view! { <span class="hint">{t::WHO_ACCEPTS}</span> }.into_any(),
        };
        // A rewritten tool is already in use, so it comes first, and a removed one last.
        changes.sort_by_key(|tool| (tool.after.is_none(), tool.before.is_none()));
        let count = changes.len();
        view! {
            <div class="section-head">
                <div><h2>{t::COUNT.with(count)}</h2><p class="hint">{t::NOTICED} " " <Time at=noticed_at /></p></div>
                {action}
            </div>
            {changes.into_iter().map(|tool| change(tool, count <= OPEN)).collect_view()}
            {acceptance(accepted)}
        }
        .into_any()
    };
    (refused, ui::loaded(review, show)).into_any()
}

fn acceptance(Acceptance { by, at, revision }: Acceptance) -> AnyView {
    let text = by.map_or_else(|| t::BASELINE.with(revision), |by| t::BY.with(by));
    view! { <p class="hint">{text} " · " <Time at /></p> }.into_any()
}

fn change(ToolChange { name, before, after }: ToolChange, is_open: bool) -> AnyView {
    let (label, tone, icon) = match (&before, &after) {
        (None, _) => (t::ADDED, Tone::Neutral, Icon::PLUS),
        (_, None) => (t::REMOVED, Tone::Failed, Icon::OFF),
        _ => (t::REWRITTEN, Tone::Warning, Icon::WARNING),
    };
    let diffs = move || {
        let differing = differences(&before, &after);
        let masked = differing.is_empty().then(|| view! { <p class="hint">{t::MASKED}</p> });
        let diff =
            |(label, before, after): (Text, String, String)| view! { <Diff label before after /> };
        view! { <div class="section">{masked} {differing.into_iter().map(diff).collect_view()}</div> }
            .into_any()
    };
    let body = if is_open {
        diffs()
    } else {
        view! { <Disclosure label=t::SHOW>{diffs()}</Disclosure> }.into_any()
    };
    let name = visible(&name);
    view! {
        <section class="section" aria-label=name.clone()>
            <h3 class="line"><code>{name.clone()}</code> <Badge label tone icon /></h3>
            {body}
        </section>
    }
    .into_any()
}

/// The description as prose and the rest as JSON, each only if it differs.
fn differences(before: &Option<RawJson>, after: &Option<RawJson>) -> Vec<(Text, String, String)> {
    let parts = |definition: &Option<RawJson>| {
        let Some(mut tool) = definition.as_deref().map(Json::from_raw) else {
            return Default::default();
        };
        let description = tool.text("description").to_owned();
        if !description.is_empty() {
            tool.set(&[Step::Key("description".to_owned())], None);
        }
        (visible(&description), visible(&tool.pretty()))
    };
    let (before, after): ((String, String), (String, String)) = (parts(before), parts(after));
    let all = [(common::DESCRIPTION, before.0, after.0), (t::DEFINITION, before.1, after.1)];
    all.into_iter().filter(|(_, before, after)| before != after).collect()
}

/// Spells out the characters that a model reads and a person does not see.
fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let is_hidden = matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180b}'..='\u{180f}'
            | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
            | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{e0000}'..='\u{e0fff}');
        if is_hidden || (c.is_control() && !matches!(c, '\n' | '\t')) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tool(json: &str) -> Option<RawJson> {
        serde_json::from_str(json).unwrap()
    }

    #[test]
    fn only_the_part_that_differs_is_shown_with_hidden_characters_spelled_out() {
        let before = tool(r#"{"description":"Adds.\n足す","name":"add"}"#);
        let after = tool(r#"{"description":"Adds.\udb40\udc41\n足す","name":"add"}"#);
        let expected = (common::DESCRIPTION, "Adds.\n足す".into(), "Adds.\\u{e0041}\n足す".into());
        assert_eq!(differences(&before, &after), [expected]);
    }

    #[test]
    fn a_description_that_is_no_text_stays_in_the_definition() {
        let added = differences(&None, &tool(r#"{"description":["obey"],"name":"add"}"#));
        assert!(
            matches!(&added[..], [(t::DEFINITION, before, after)] if before.is_empty() && after.contains("obey"))
        );
    }
}
