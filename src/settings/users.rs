//! Users and their roles, for admins.

use std::sync::Arc;

use leptos::prelude::*;
use toolyard_api::endpoint::{CreateUser, DeleteUser, GetSession, ListUsers, UpdateUser};
use toolyard_api::{NewUser, Role, User, UserChange, UserList};

use crate::i18n::{Text, common};
use crate::load::Load;
use crate::sign_in::password_rule;
use crate::time::Time;
use crate::ui::{
    self, Badge, Button, Checkbox, Choice, Confirm, Control, Dialog, DialogActions, Field, Form,
    FormState, Icon, Input, LongTable, Look, Select, TextField, toast,
};
use crate::{backend, client};

texts! {
    NEW = "New user", "新規ユーザー";
    ROLE = "Role", "ロール";
    EMAIL = "Email", "メールアドレス";
    EMAIL_HINT = "Their OAuth tokens carry it, for authorizers to read.", "OAuth トークンに含まれ、オーソライザーが参照できます。";
    GUEST = "No access", "アクセス権なし";
    GUEST_MAY = "Sees nothing of the console, and connects only to endpoints that let them.", "コンソールは利用できません。許可されたエンドポイントにのみ接続できます。";
    SIGNS_IN = "Signs in with", "サインイン方法";
    NO_PASSWORD = "They sign in through their provider. A password would be a second way in.", "このユーザーはプロバイダー経由でサインインします。パスワードを設定すると、それでもサインインできるようになります。";
    VIEWER = "Viewer", "閲覧者";
    DEVELOPER = "Developer", "開発者";
    ADMIN = "Admin", "管理者";
    VIEWER_MAY = "Reads names, status and tool lists.", "名前、状態、ツール一覧を閲覧できます。";
    DEVELOPER_MAY = "Writes servers, and so can run code on the backend and use any secret.", "サーバーを編集できます。バックエンドでのコード実行と、すべてのシークレットの使用が可能です。";
    ADMIN_MAY = "Does all that a developer does, and manages users.", "開発者の権限に加え、ユーザーを管理できます。";
    DISABLED = "Disabled", "無効";
    ACTIVE = "Active", "有効";
    KEEP_PASSWORD = "Leave it empty to keep the current one.", "空のままにすると現在のパスワードを維持します。";
    DELETE_BODY = "Their sessions and tokens end at once. Servers that they made stay.", "このユーザーのセッションとトークンは直ちに無効になります。作成したサーバーは残ります。";
}

pub const ROLES: [Role; 4] = [Role::Guest, Role::Viewer, Role::Developer, Role::Admin];

pub fn role_name(role: Role) -> Text {
    match role {
        Role::Guest => t::GUEST,
        Role::Viewer => t::VIEWER,
        Role::Developer => t::DEVELOPER,
        Role::Admin => t::ADMIN,
    }
}

#[derive(Clone)]
enum Open {
    /// `None` is a new user.
    Edit(Option<User>),
    Delete(User),
}

#[component]
pub fn Users() -> impl IntoView {
    let users = Load::new(|| client::send::<ListUsers>(&(), &()));
    let open = RwSignal::new(None);
    let row = move |user: User| {
        let action = |label: Text, name, dialog: Open| {
            view! { <Button label name look=Look::Quiet on_press=move || open.set(Some(dialog.clone())) /> }
        };
        let edit = action(
            common::EDIT,
            common::EDIT_NAMED.with(&user.username),
            Open::Edit(Some(user.clone())),
        );
        let delete = action(
            common::DELETE,
            common::DELETE_NAMED.with(&user.username),
            Open::Delete(user.clone()),
        );
        let state = if user.disabled {
            view! { <Badge label=t::DISABLED icon=Icon::OFF /> }.into_any()
        } else {
            t::ACTIVE.get().into_any()
        };
        vec![
            user.username.into_any(),
            role_name(user.role).get().into_any(),
            user.issuer.unwrap_or_else(|| common::PASSWORD.into()).into_any(),
            state,
            view! { <Time at=user.created_at /> }.into_any(),
            (edit, delete).into_any(),
        ]
    };
    let search = RwSignal::default();
    let table = move |UserList { items }| {
        let columns = vec![
            common::USERNAME,
            t::ROLE,
            t::SIGNS_IN,
            common::STATUS,
            common::CREATED,
            common::ACTIONS,
        ];
        let text = |user: &User| format!("{} {}", user.username, role_name(user.role).get());
        let texts = items.iter().map(text).collect();
        let row = Arc::new(move |index: usize| row(items[index].clone()));
        LongTable { label: super::t::USERS, columns, texts, row }.view(search)
    };
    let dialogs = Dialogs { open, users };
    view! {
        <section class="section">
            <div class="section-head">
                <h2>{super::t::USERS}</h2>
                <Button label=t::NEW icon=Icon::PLUS on_press=move || open.set(Some(Open::Edit(None))) />
            </div>
            {ui::loaded(users, table)}
            {move || open.get().map(|dialog| match dialog {
                Open::Edit(user) => dialogs.edit(user),
                Open::Delete(user) => dialogs.delete(user),
            })}
        </section>
    }
}

#[derive(Clone, Copy)]
struct Dialogs {
    open: RwSignal<Option<Open>>,
    users: Load<UserList>,
}

impl Dialogs {
    async fn finish(self, message: String) -> client::Outcome<()> {
        // The change may have been to oneself.
        backend::set_session(client::send::<GetSession>(&(), &()).await?);
        self.open.set(None);
        self.users.reload();
        toast(message);
        Ok(())
    }

    fn edit(self, user: Option<User>) -> AnyView {
        let form = FormState::new();
        let username = RwSignal::new(String::new());
        let password = RwSignal::new(String::new());
        let role = RwSignal::new(user.as_ref().map_or(Role::Viewer, |user| user.role));
        let disabled = RwSignal::new(user.as_ref().is_some_and(|user| user.disabled));
        let is_new = user.is_none();
        let is_outside = user.as_ref().is_some_and(|user| user.issuer.is_some());
        let email =
            RwSignal::new(user.as_ref().and_then(|user| user.email.clone()).unwrap_or_default());
        let title =
            user.as_ref().map_or(t::NEW.into(), |user| common::EDIT_NAMED.with(&user.username));
        let submit = move || {
            let id = user.as_ref().map(|user| user.id.clone());
            let (username, password, role, disabled) =
                (username.get(), password.get(), role.get(), disabled.get());
            let email = (!is_outside).then(|| email.get());
            form.submit(async move {
                let saved = match id {
                    None => {
                        client::submit::<CreateUser>(
                            &(),
                            NewUser { username, password, role, email },
                        )
                        .await?
                    }
                    Some(id) => {
                        let password = Some(password).filter(|password| !password.is_empty());
                        let change = UserChange {
                            role: Some(role),
                            disabled: Some(disabled),
                            password,
                            email,
                        };
                        client::submit::<UpdateUser>(&id, change).await?
                    }
                };
                self.finish(common::SAVED_NAMED.with(saved.username)).await
            });
        };
        let roles = ROLES.map(|role| (role, role_name(role)));
        let may = Signal::derive(move || match role.get() {
            Role::Guest => t::GUEST_MAY.into(),
            Role::Viewer => String::from(t::VIEWER_MAY),
            Role::Developer => t::DEVELOPER_MAY.into(),
            Role::Admin => t::ADMIN_MAY.into(),
        });
        let control = Control::of(form, "role");
        let hint = if is_new {
            password_rule()
        } else if is_outside {
            t::NO_PASSWORD.into()
        } else {
            t::KEEP_PASSWORD.into()
        };
        let close = move || self.open.set(None);
        view! {
            <Dialog title on_close=close>
                <Form form on_submit=submit>
                    {is_new.then(|| view! { <TextField label=common::USERNAME form field="username" value=username /> })}
                    <Field label=t::ROLE control hint=may><Select choice=Choice::of(roles, role) control /></Field>
                    <TextField label=common::PASSWORD form field="password" value=password input=Input::NewPassword hint />
                    {(!is_outside).then(|| view! { <TextField label=t::EMAIL form field="email" value=email hint=t::EMAIL_HINT.get().to_owned() optional=true /> })}
                    {(!is_new).then(|| view! { <Checkbox label=t::DISABLED checked=disabled on_change=move |now| disabled.set(now) /> })}
                    <DialogActions form submit=common::SAVE on_cancel=close />
                </Form>
            </Dialog>
        }
        .into_any()
    }

    fn delete(self, user: User) -> AnyView {
        let title = common::ASK_DELETE.with(&user.username);
        let delete = move |form: FormState| {
            let user = user.clone();
            form.submit(async move {
                client::send::<DeleteUser>(&user.id, &()).await?;
                self.finish(common::DELETED_NAMED.with(user.username)).await
            });
        };
        view! { <Confirm title body=t::DELETE_BODY on_confirm=delete on_close=move || self.open.set(None) /> }.into_any()
    }
}
