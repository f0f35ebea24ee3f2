//! Says what restoring a revision would do, and does it.

use leptos::prelude::*;
use toolyard_api::endpoint::{PlanRestore, RestoreRevision};
use toolyard_api::{
    Missing, MissingKind, ProblemCode, RecordLink, Restore, RestorePlan, RestoreQuery, Widening,
};

use super::{diffs, t as words};
use crate::client;
use crate::i18n::{Text, common};
use crate::load::Load;
use crate::ui::{
    self, Button, Checkbox, Dialog, DialogActions, Form, FormState, Handler, Look, Notice,
    TextField, Tone, toast,
};
use crate::upstream_account::loss_warning;

texts! {
    ASK_REVISION = "Restore revision {}?", "リビジョン {} を復元しますか？";
    RESTORED = "Restored {}.", "{} を復元しました。";
    WIDEN = "Restore and widen access", "アクセスを広げて復元";
    DISCONNECT = "Restore and disconnect", "接続を解除して復元";
    KEEP = "Keep today's access", "現在のアクセス設定を維持する";
    SETTINGS_WIDEN = "This revision's access is wider than today's:", "このリビジョンのアクセス設定は現在より広くなっています:";
    CONTENT_WIDENS = "Whichever access it gets, restoring this widens what callers reach:", "アクセス設定にかかわらず、復元すると呼び出し元の届く範囲が広がります:";
    GONE = "Some of what this revision uses has gone:", "このリビジョンが使用する項目の一部が存在しません:";
    CHANGES = "This changes the following, as a new revision.", "次の内容が変更され、新しいリビジョンとして保存されます。";
    TAKEN = "Another record has this by now. Choose a new one.", "現在は別の項目で使われています。新しい値を入力してください。";
    MOVED_ON = "Someone changed this record meanwhile. Check what the restore would do now.", "この間に他のユーザーが変更しました。復元の内容をもう一度確認してください。";
}

#[component]
pub fn RestoreDialog(
    id: String,
    revision: u32,
    title: String,
    #[prop(optional)] note: Option<Text>,
    #[prop(into)] on_close: Handler,
    #[prop(into)] on_restored: Callback<(RecordLink,)>,
) -> impl IntoView {
    let id = StoredValue::new(id);
    let plans = Load::new(move || async move {
        let (id, query) = (id.get_value(), |keep_access| RestoreQuery { revision, keep_access });
        let whole = client::send::<PlanRestore>(&id, &query(false)).await?;
        let kept = match whole.widenings.iter().any(|widening| widening.is_access_setting()) {
            true => Some(client::send::<PlanRestore>(&id, &query(true)).await?),
            false => None,
        };
        Ok((whole, kept))
    });
    let has_moved_on = RwSignal::new(false);
    let close = StoredValue::new(on_close.clone());
    let restore = Callback::new(move |(form, wanted): (FormState, Restore)| {
        form.submit(async move {
            match client::send::<RestoreRevision>(&id.get_value(), &wanted).await {
                Ok(record) => {
                    toast(t::RESTORED.with(&record.name));
                    on_restored.run((record,));
                    close.read_value().run();
                }
                Err(problem)
                    if matches!(
                        problem.code,
                        ProblemCode::StaleRevision | ProblemCode::DisconnectsAccounts
                    ) =>
                {
                    has_moved_on.set(true);
                    plans.reload();
                }
                Err(problem) => return Err(problem),
            }
            Ok(())
        });
    });
    let form = move |(whole, kept)| form(revision, whole, kept, restore, close.get_value());
    let is_blank = Memo::new(move |_| plans.value.read().is_none());
    view! {
        <Dialog title on_close class="wide">
            {note.map(|note| view! { <p>{note}</p> })}
            {move || has_moved_on.get().then(|| view! { <div role="alert"><Notice tone=Tone::Warning><p>{t::MOVED_ON}</p></Notice></div> })}
            {ui::loaded(plans, form)}
            {move || is_blank.get().then(|| view! { <div class="dialog-actions"><Button label=common::CANCEL on_press=close.get_value() /></div> })}
        </Dialog>
    }
}

/// `kept` is the plan with today's access, where that is narrower.
fn form(
    revision: u32,
    whole: RestorePlan,
    kept: Option<RestorePlan>,
    restore: Callback<(FormState, Restore)>,
    on_cancel: Handler,
) -> AnyView {
    let form = FormState::new();
    let (name, slug) = (RwSignal::new(whole.name.clone()), RwSignal::new(whole.slug.clone()));
    let keeps = RwSignal::new(kept.is_some());
    let reasons = |plan: &RestorePlan, of_settings: bool| {
        let widenings = plan.widenings.iter().filter(|w| w.is_access_setting() == of_settings);
        widenings.map(|widening| reason(*widening).into()).collect::<Vec<String>>()
    };
    let choice = kept.is_some().then(|| {
        view! {
            {warning(t::SETTINGS_WIDEN, reasons(&whole, true))}
            <Checkbox label=t::KEEP checked=keeps on_change=move |now| keeps.set(now) />
        }
    });
    let fields = [("name", common::NAME, name), ("slug", common::SLUG, slug)].map(
        |(field, label, value)| {
            let is_taken = whole.taken.iter().any(|taken| taken == field);
            is_taken
                .then(|| view! { <TextField label form field value hint=String::from(t::TAKEN) /> })
        },
    );
    let base = whole.base;
    let plan = Memo::new(move |_| kept.as_ref().filter(|_| keeps.get()).unwrap_or(&whole).clone());
    let submit = move || {
        let wanted = Restore {
            revision,
            base,
            name: Some(name.get()),
            slug: Some(slug.get()),
            keep_access: keeps.get(),
            widen_access: !plan.read().widenings.is_empty(),
            drop_missing: plan.read().missing.iter().any(|gone| gone.kind != MissingKind::Secret),
            disconnect_accounts: plan.read().disconnects > 0,
        };
        restore.run((form, wanted));
    };
    let outcome = move || {
        let plan = plan.get();
        let widens = warning(t::CONTENT_WIDENS, reasons(&plan, false));
        let gone = warning(t::GONE, plan.missing.iter().map(consequence).collect());
        let lost = (plan.disconnects > 0).then(|| view! { <Notice tone=Tone::Warning><p>{loss_warning(plan.disconnects)}</p></Notice> });
        let has_changes = !plan.changes.is_empty();
        (
            widens,
            lost,
            gone,
            has_changes.then(|| view! { <p>{t::CHANGES}</p> {diffs(plan.changes)} }),
        )
    };
    let actions = move || {
        let (submit, look) = match &*plan.read() {
            plan if !plan.widenings.is_empty() => (t::WIDEN, Look::Danger),
            plan if plan.disconnects > 0 => (t::DISCONNECT, Look::Danger),
            _ => (words::RESTORE, Look::Primary),
        };
        view! { <DialogActions form submit look on_cancel=on_cancel.clone() /> }
    };
    view! { <Form form on_submit=submit>{fields} {choice} {outcome} {actions}</Form> }.into_any()
}

fn warning(heading: Text, lines: Vec<String>) -> AnyView {
    let has_lines = !lines.is_empty();
    let items = lines.into_iter().map(|line| view! { <li>{line}</li> }).collect_view();
    has_lines.then(|| view! { <Notice tone=Tone::Warning><p><strong>{heading}</strong></p><ul>{items}</ul></Notice> }).into_any()
}

fn consequence(missing: &Missing) -> String {
    let text = match missing.kind {
        MissingKind::Server => Text(
            "The server {}: its tools are left out, unless you restore it first.",
            "サーバー {}: 先に復元しない限り、そのツールは除外されます。",
        ),
        MissingKind::Toolset => Text(
            "The toolset {}: the agent gets none, unless you restore it first.",
            "ツールセット {}: 先に復元しない限り、エージェントはツールセットなしになります。",
        ),
        MissingKind::Provider => Text(
            "Its identity provider: OAuth is switched off.",
            "ID プロバイダー: OAuth はオフになります。",
        ),
        MissingKind::Secret => Text(
            "The secret {}: calls fail until it is made again.",
            "シークレット {}: 作成し直すまで呼び出しは失敗します。",
        ),
    };
    text.with(&missing.name)
}

fn reason(widening: Widening) -> Text {
    let japanese = match widening {
        Widening::SwitchedOn => "再びオンになります。",
        Widening::Public => "公開され、誰でも認証情報なしで呼び出せるようになります。",
        Widening::ApiKeys => "API キーが再び使えるようになります。",
        Widening::Oauth => "OAuth がオンになります。",
        Widening::OauthChanged => "別のプロバイダーまたはオーディエンスのトークンを受け付けます。",
        Widening::MorePeople => "OAuth で接続できるユーザーが増えます。",
        Widening::AuthorizerDropped => "オーソライザーがなくなります。",
        Widening::AuthorizerChanged => "オーソライザーが別のものになります。",
        Widening::AuthorizerScript => "オーソライザーを含むスクリプトが変わります。",
        Widening::Shared => "現在は個別の接続やアカウントが、呼び出し元の間で共有されます。",
        Widening::MoreFolders => "現在はアクセスできないフォルダーを読み書きできるようになります。",
        Widening::MoreTools => "現在は使えないツールを呼び出せるようになります。",
    };
    Text(widening.english(), japanese)
}
