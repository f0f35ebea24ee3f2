//! Why a server did not answer: the stage, the cause, the evidence and what to try.

use leptos::prelude::*;
use toolyard_api::{Failure, FailureCode, Problem, Stage};

use super::logs::{evidence, process_output};
use super::{japanese, model_failure};
use crate::i18n::{Locale, Text, common};
use crate::ui::{self, Notice, ProblemNotice, Tone};
use crate::upstream_account::Demand;

texts! {
    STAGE = "Stage", "段階";
    EXIT_CODE = "Exit code", "終了コード";
    SIGNAL = "Signal", "シグナル";
    HTTP_STATUS = "HTTP status", "HTTP ステータス";
    RPC_CODE = "JSON-RPC code", "JSON-RPC コード";
    EVIDENCE = "What the server said", "サーバーの出力";
}

pub fn stage_name(stage: Stage) -> Text {
    match stage {
        Stage::Secret => Text("secret", "シークレット"),
        Stage::Install => Text("install", "インストール"),
        Stage::Start => Text("start", "起動"),
        Stage::Connect => Text("connect", "接続"),
        Stage::SignIn => Text("sign-in", "サインイン"),
        Stage::Handshake => Text("handshake", "ハンドシェイク"),
        Stage::Call => Text("call", "呼び出し"),
        Stage::Model => Text("model", "モデル"),
    }
}

/// The cause, with `{}` for the failure's subject, and what to try.
pub(super) fn explain(failure: &Failure) -> (Text, Text) {
    match failure.code {
        _ if failure.stage == Stage::Model => model_failure::explain(failure),
        FailureCode::RateLimited
        | FailureCode::CutOff
        | FailureCode::StepLimit
        | FailureCode::TokenLimit => model_failure::explain(failure),
        FailureCode::SecretMissing => (
            Text(
                "The secret entry {} does not exist",
                "シークレットのエントリー {} が存在しません",
            ),
            Text(
                "Add it on the Secrets page, or correct the placeholder.",
                "シークレットのページで追加するか、プレースホルダーを修正してください。",
            ),
        ),
        FailureCode::CredentialRejected => (
            Text("The credential in {} cannot be used", "{} の認証情報を使用できません"),
            Text(
                "Replace its value on the Secrets page.",
                "シークレットのページで値を置き換えてください。",
            ),
        ),
        FailureCode::RuntimeMissing => (
            Text(
                "{} is not installed on the backend's machine",
                "バックエンドのマシンに {} がインストールされていません",
            ),
            Text(
                "Install it as described below, where the backend's PATH finds it.",
                "下記の方法で、バックエンドの PATH 上にインストールしてください。",
            ),
        ),
        FailureCode::InstallFailed => (
            Text("The packages could not be installed", "パッケージをインストールできませんでした"),
            Text(
                "Check their names and versions against the installer's output.",
                "インストーラーの出力を見て、パッケージ名とバージョンを確認してください。",
            ),
        ),
        FailureCode::CommandNotFound => (
            Text("The command {} was not found", "コマンド {} が見つかりません"),
            Text(
                "It must be installed on the backend's machine, not on yours. Check the spelling or give its full path, and put its arguments under Arguments.",
                "コマンドはお使いの PC ではなくバックエンドのマシンに必要です。綴りを確認するかフルパスを指定し、引数は「引数」に入力してください。",
            ),
        ),
        FailureCode::SpawnFailed => (
            Text("The process could not be started", "プロセスを起動できませんでした"),
            Text(
                "Check that the command is executable and that its folder is listed under Folders.",
                "コマンドが実行可能か、そのフォルダーが「フォルダー」に指定されているか確認してください。",
            ),
        ),
        FailureCode::Exited => (
            Text("The process ended before it answered", "応答する前にプロセスが終了しました"),
            Text(
                "Its last output usually says why: often a missing argument or variable, or a folder that is not listed under Folders.",
                "最後の出力を確認してください。引数や変数の不足、「フォルダー」の指定漏れがよくある原因です。",
            ),
        ),
        FailureCode::ScriptLoad => (
            Text(
                "The script could not be loaded, so it is unusable",
                "スクリプトを読み込めないため、使用できません",
            ),
            Text(
                "Correct the error below; until then every call fails with it.",
                "下記のエラーを修正してください。修正するまですべての呼び出しが失敗します。",
            ),
        ),
        FailureCode::Overloaded => (
            Text("The backend is at its limit", "バックエンドが上限に達しています"),
            Text(
                "Too many servers or calls are running. Try again in a moment.",
                "実行中のサーバーまたは呼び出しが多すぎます。しばらくしてから再試行してください。",
            ),
        ),
        FailureCode::ConnectionRefused => (
            Text("Nothing is listening at {}", "{} は接続を受け付けていません"),
            Text(
                "Check that the server is running and the port is right. The backend makes the connection, so localhost is the backend's machine.",
                "サーバーが起動しているか、ポートが正しいか確認してください。接続するのはバックエンドなので、localhost はバックエンドのマシンを指します。",
            ),
        ),
        FailureCode::Dns => (
            Text("The host {} was not found", "ホスト {} が見つかりません"),
            Text(
                "Check the spelling, and that the backend's machine can look this name up in DNS.",
                "綴りと、バックエンドのマシンがこの名前を DNS で解決できるかを確認してください。",
            ),
        ),
        FailureCode::Tls => (
            Text("The TLS connection failed", "TLS 接続に失敗しました"),
            Text(
                "Check that the server speaks HTTPS and that its certificate is valid for this host. A private authority must be trusted on the backend's machine.",
                "サーバーが HTTPS に対応し、証明書がこのホストに対して有効か確認してください。プライベート認証局はバックエンドのマシンで信頼する必要があります。",
            ),
        ),
        FailureCode::Network => (
            Text("The connection broke", "接続が切断されました"),
            Text(
                "Check the URL, and any firewall or proxy between the backend and the server.",
                "URL と、バックエンドとサーバーの間のファイアウォールやプロキシを確認してください。",
            ),
        ),
        FailureCode::Redirected => (
            Text("The server redirects to {}", "サーバーが {} にリダイレクトしています"),
            Text(
                "Headers are never sent on to another origin. If you trust it, use its address as the URL.",
                "ヘッダーは別のオリジンには送信されません。信頼できる場合は、そのアドレスを URL に指定してください。",
            ),
        ),
        FailureCode::Unauthorized => (
            Text("The server wants a credential", "サーバーが認証情報を要求しています"),
            Text(
                "Add or correct the header that it expects, such as Authorization: Bearer followed by a token.",
                "Authorization: Bearer トークン など、サーバーが求めるヘッダーを追加または修正してください。",
            ),
        ),
        FailureCode::Forbidden => (
            Text("The server refused access", "サーバーがアクセスを拒否しました"),
            Text(
                "Check that the credential has the permissions and scopes that this server needs.",
                "認証情報に必要な権限とスコープがあるか確認してください。",
            ),
        ),
        FailureCode::SignInRequired | FailureCode::PersonRequired => (
            Text("The server asks you to sign in", "サーバーがサインインを求めています"),
            Text(
                "It uses OAuth, so it needs a connected account and no key.",
                "OAuth を使用しているため、キーではなくアカウントの接続が必要です。",
            ),
        ),
        FailureCode::SignInAgain => (
            Text("The sign-in no longer works", "サインインが無効になっています"),
            Text("Sign in again with its account.", "アカウントに再サインインしてください。"),
        ),
        FailureCode::MoreScope => (
            Text("The server asks for more access: {}", "サーバーが追加の権限を要求しています: {}"),
            Text("Sign in again to grant it.", "再サインインして許可してください。"),
        ),
        FailureCode::ClientNeeded => (
            Text("{} needs a client of your own", "{} には独自のクライアントが必要です"),
            Text(
                "Register one there, and enter its ID and secret under OAuth on the server's form.",
                "プロバイダーでクライアントを登録し、サーバーのフォームの「OAuth」に ID とシークレットを入力してください。",
            ),
        ),
        FailureCode::Provider => (
            Text("Signing in at the provider failed", "プロバイダーでのサインインに失敗しました"),
            Text(
                "Check the detail below, and the client and scopes under OAuth on the server's form.",
                "下記の詳細と、サーバーのフォームの「OAuth」にあるクライアントとスコープを確認してください。",
            ),
        ),
        FailureCode::HttpStatus => (
            Text("The server answered with an HTTP error", "サーバーが HTTP エラーを返しました"),
            match failure.http_status {
                Some(500..) => Text(
                    "The server, or a proxy in front of it, is failing. Look in its log, or try again later.",
                    "サーバー、またはその手前のプロキシで障害が起きています。ログを確認するか、しばらくしてから再試行してください。",
                ),
                _ => Text(
                    "Check the URL's path, which often ends in /mcp, and the server's own log.",
                    "URL のパス（多くは /mcp で終わります）とサーバー側のログを確認してください。",
                ),
            },
        ),
        FailureCode::Html => (
            Text(
                "This URL serves a web page, not MCP",
                "この URL は MCP ではなくウェブページを返します",
            ),
            Text(
                "Use the server's MCP address, which often ends in /mcp. It may also be a sign-in page in front of the server.",
                "サーバーの MCP アドレス（多くは /mcp で終わります）を指定してください。サーバー手前のサインインページの可能性もあります。",
            ),
        ),
        FailureCode::Protocol => (
            Text("The answer is not MCP", "応答が MCP ではありません"),
            Text(
                "Check that this is an MCP server, and that it speaks the chosen transport.",
                "MCP サーバーであること、選択したトランスポートに対応していることを確認してください。",
            ),
        ),
        FailureCode::Rpc => (
            Text("The server answered with an error", "サーバーがエラーを返しました"),
            Text(
                "Check the request against the server's message.",
                "サーバーのメッセージを見て、リクエスト内容を確認してください。",
            ),
        ),
        FailureCode::TooLarge => (
            Text("The answer is too large", "応答が大きすぎます"),
            Text("Ask for less at a time.", "一度に要求する量を減らしてください。"),
        ),
        FailureCode::Timeout if failure.stage == Stage::Call => (
            Text("No answer came within {} s", "{} 秒以内に応答がありませんでした"),
            Text(
                "The call was cancelled, but may have had an effect. If it needs longer, raise the call timeout.",
                "呼び出しはキャンセルされましたが、処理が行われた可能性があります。時間がかかる場合はタイムアウトを延ばしてください。",
            ),
        ),
        FailureCode::Timeout => (
            Text("No answer came within {} s", "{} 秒以内に応答がありませんでした"),
            Text(
                "The server may hang, wait for input, or expect another transport.",
                "サーバーが停止しているか、入力待ちか、別のトランスポートを想定している可能性があります。",
            ),
        ),
        FailureCode::Unknown => {
            (Text("The server failed", "サーバーでエラーが発生しました"), Text("", ""))
        }
    }
}

#[component]
pub fn Diagnosis(problem: Box<Problem>) -> impl IntoView {
    let Some(failure) = problem.failure.as_deref() else {
        return view! { <ProblemNotice problem /> }.into_any();
    };
    Demand::note(failure);
    let (cause, advice) = explain(failure);
    let facts = [
        (t::STAGE, Some(stage_name(failure.stage).into())),
        (t::EXIT_CODE, failure.exit_code.map(|code| code.to_string())),
        (t::SIGNAL, failure.signal.map(|signal| signal.to_string())),
        (t::HTTP_STATUS, failure.http_status.map(|status| status.to_string())),
        (t::RPC_CODE, failure.rpc_code.map(|code| code.to_string())),
    ];
    let facts =
        facts.into_iter().filter_map(|(label, value)| Some((label.get(), value?.into_any())));
    let translation = japanese::detail(failure).filter(|_| Locale::current() == Locale::Japanese);
    let detail = (translation.as_deref() != Some(""))
        .then(|| (common::DETAIL.get(), ui::translated(failure.message.clone(), translation)));
    let facts = ui::facts(facts.chain(detail).collect());
    let cause = cause.with(failure.subject.as_deref().unwrap_or_default());
    let output = (!failure.output.is_empty())
        .then(|| process_output(t::EVIDENCE.get(), failure.output.clone()));
    // The logs open by themselves, unless they would only repeat what is shown already.
    let is_news = problem.logs.iter().any(|line| !failure.output.contains(&line.text));
    view! {
        <Notice tone=Tone::Failed>
            <p class="notice-title">{cause}</p>
            <p>{advice}</p>
            {facts}
            {output}
        </Notice>
        {evidence(&problem.logs, &problem.messages, is_news)}
    }
    .into_any()
}
