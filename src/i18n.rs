//! The typed catalogue of texts. A text is declared in every language at once, so a missing
//! translation does not compile.

use std::cell::Cell;
use std::fmt::Display;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Locale {
    English,
    Japanese,
}

thread_local! {
    // Fixed for the life of the page, so that no text needs to be reactive.
    static LOCALE: Cell<Locale> = const { Cell::new(Locale::English) };
}

impl Locale {
    pub fn current() -> Self {
        LOCALE.get()
    }

    pub fn make_current(self) {
        LOCALE.set(self);
    }

    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Japanese => "ja",
        }
    }
}

/// One text in English and Japanese. It can be used in a view as a child or as an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text(pub &'static str, pub &'static str);

impl Text {
    pub fn get(self) -> &'static str {
        match Locale::current() {
            Locale::English => self.0,
            Locale::Japanese => self.1,
        }
    }

    /// The text with `value` in place of its `{}`.
    pub fn with(self, value: impl Display) -> String {
        self.get().replacen("{}", &value.to_string(), 1)
    }
}

impl IntoRender for Text {
    type Output = &'static str;

    fn into_render(self) -> Self::Output {
        self.get()
    }
}

impl IntoAttributeValue for Text {
    type Output = &'static str;

    fn into_attribute_value(self) -> Self::Output {
        self.get()
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.get().to_owned()
    }
}

/// Declares a module `t` of texts: `NAME = "English", "日本語";`.
macro_rules! texts {
    ($($name:ident = $english:literal, $japanese:literal;)*) => {
        pub(crate) mod t {
            $(pub const $name: $crate::i18n::Text = $crate::i18n::Text($english, $japanese);)*
        }
    };
}

// Words that mean the same on every screen. Other texts stand beside the view that shows them.
texts! {
    SERVERS = "MCP Servers", "MCP サーバー";
    TOOLSETS = "Toolsets", "ツールセット";
    AGENTS = "Agents", "エージェント";
    ACCESS = "Access", "アクセス";
    ACTIVITY = "Activity", "アクティビティ";
    API_KEYS = "API keys", "API キー";
    MAKE_KEY = "Create key", "キーを作成";
    NEW_TOOLSET = "New toolset", "新規ツールセット";
    NEW_AGENT = "New agent", "新規エージェント";
    SLUG = "Slug", "スラッグ";
    VERSION = "Version", "バージョン";
    ENABLED = "Switched on", "オン";
    OFF = "Off", "オフ";
    SECTIONS = "Sections", "セクション";
    CLOSE = "Close", "閉じる";
    NO_MATCH = "Nothing matches.", "一致する項目はありません。";
    AND_MORE = "and {} more", "ほか {} 件";
    SECRETS = "Secrets", "シークレット";
    SETTINGS = "Settings", "設定";
    NEW_SERVER = "New server", "新規サーバー";
    NAME = "Name", "名前";
    DESCRIPTION = "Description", "説明";
    STATUS = "Status", "状態";
    TAGS = "Tags", "タグ";
    TOOLS = "Tools", "ツール";
    TRANSPORT = "Transport", "トランスポート";
    ARGUMENTS = "Arguments", "引数";
    USERNAME = "Username", "ユーザー名";
    PASSWORD = "Password", "パスワード";
    CHANGED = "Changed", "更新";
    CREATED = "Created", "作成";
    ACTIONS = "Actions", "操作";
    WHEN = "When", "日時";
    ENDPOINT = "Endpoint", "エンドポイント";
    TOOL = "Tool", "ツール";
    CLIENT = "Client", "クライアント";
    DONE = "Done", "完了";
    FAILED = "Failed", "失敗";
    TOOL_ERROR = "Tool error", "ツールエラー";
    RUNNING = "Running…", "実行中…";
    UNDO = "Undo", "元に戻す";
    OVERVIEW = "Overview", "概要";
    DETAIL = "Detail", "詳細";
    CHOOSE = "Choose…", "選択してください";
    SCOPES = "Scopes", "スコープ";
    CLIENT_ID = "Client ID", "クライアント ID";
    CLIENT_SECRET = "Client secret", "クライアントシークレット";
    SAVE = "Save", "保存";
    CANCEL = "Cancel", "キャンセル";
    DELETE = "Delete", "削除";
    EDIT = "Edit", "編集";
    RETRY = "Retry", "再試行";
    LOADING = "Loading…", "読み込み中…";
    OPTIONAL = "optional", "任意";
    SHOW_MORE = "Show more", "さらに表示";
    REMOVE_NAMED = "Remove {}", "{} を削除";
    EDIT_NAMED = "Edit {}", "{} を編集";
    DELETE_NAMED = "Delete {}", "{} を削除";
    ASK_DELETE = "Delete {}?", "{} を削除しますか？";
    SAVED_NAMED = "Saved {}.", "{} を保存しました。";
    DELETED_NAMED = "Deleted {}.", "{} を削除しました。";
}

pub(crate) use t as common;

pub fn yes_or_no(is_so: bool) -> String {
    if is_so { Text("Yes", "はい") } else { Text("No", "いいえ") }.into()
}
