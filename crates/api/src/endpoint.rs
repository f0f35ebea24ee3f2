//! The one table of REST calls. The console's client, the backend's routes and `openapi.json` all
//! follow from it.

use std::any::TypeId;

use serde::{Serialize, de::DeserializeOwned};

use crate::catalog::*;
use crate::*;

/// Where the calls are, below the backend's public address.
pub const PREFIX: &str = "/api/v1";

pub trait Endpoint: 'static {
    const SPEC: Spec;
    /// `String` when the path has an `{id}`, otherwise `()`.
    type Id: PathId;
    /// The query of a GET, or the body of another method; `()` when there is none.
    type Input: Serialize + DeserializeOwned + Validate + Send + 'static;
    /// `()` when the status is 204.
    type Reply: Serialize + DeserializeOwned + Send + 'static;
}

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    pub summary: &'static str,
    pub method: Method,
    /// Below [`PREFIX`], with no leading slash.
    pub path: &'static str,
    pub status: u16,
    /// The least role that may call it; `None` needs no sign-in.
    pub role: Option<Role>,
    /// The feature it belongs to; `None` for the calls that every backend has.
    pub feature: Option<Feature>,
    /// It also answers in [`NDJSON`] lines of [`Progress`] when the client accepts that.
    pub streams: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

impl From<Method> for http::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Get => Self::GET,
            Method::Post => Self::POST,
            Method::Put => Self::PUT,
            Method::Patch => Self::PATCH,
            Method::Delete => Self::DELETE,
        }
    }
}

pub trait PathId: DeserializeOwned + Send + 'static {
    fn as_id(&self) -> Option<&str>;
}

impl PathId for () {
    fn as_id(&self) -> Option<&str> {
        None
    }
}

impl PathId for String {
    fn as_id(&self) -> Option<&str> {
        Some(self)
    }
}

records! {
    /// As a call's input: the body is a file's bytes, under any content type, and not JSON.
    pub struct FileBytes(pub Vec<u8>);
}

impl Validate for FileBytes {}

/// Whether this input is [`FileBytes`].
pub fn is_file<Input: 'static>() -> bool {
    TypeId::of::<Input>() == TypeId::of::<FileBytes>()
}

macro_rules! endpoints {
    ($(
        #[doc = $summary:literal]
        $name:ident: $method:ident $path:literal ($id:ty, $input:ty) -> $status:literal $reply:ty
        $(, role $role:ident)? $(, feature $feature:ident)? $(, streams $streams:literal)?;
    )*) => {
        $(
            #[doc = $summary]
            pub struct $name;

            impl Endpoint for $name {
                const SPEC: Spec = Spec {
                    name: stringify!($name),
                    summary: $summary,
                    method: Method::$method,
                    path: $path,
                    status: $status,
                    role: endpoints!(@option $(Role::$role)?),
                    feature: endpoints!(@option $(Feature::$feature)?),
                    streams: false $(|| $streams)?,
                };
                type Id = $id;
                type Input = $input;
                type Reply = $reply;
            }
        )*

        pub const ALL: &[Spec] = &[$($name::SPEC),*];

        #[cfg(feature = "openapi")]
        pub(crate) fn describe_all(document: &mut crate::openapi::Builder) {
            $(document.add::<$name>();)*
        }
    };
    (@option) => { None };
    (@option $value:expr) => { Some($value) };
}

endpoints! {
    /// The backend's features and limits.
    GetCapabilities: Get "capabilities" ((), ()) -> 200 Capabilities;

    /// A page of servers. No server is contacted.
    ListServers: Get "mcp-servers" ((), ServerQuery) -> 200 ServerPage, role Viewer;
    /// Registers a server.
    CreateServer: Post "mcp-servers" ((), ServerInput) -> 201 Server, role Developer;
    /// Reads a server.
    GetServer: Get "mcp-servers/{id}" (String, ()) -> 200 Server, role Viewer;
    /// Replaces a server.
    UpdateServer: Put "mcp-servers/{id}" (String, ServerInput) -> 200 Server, role Developer;
    /// Deletes a server.
    DeleteServer: Delete "mcp-servers/{id}" (String, ()) -> 204 (), role Developer;
    /// Asks the server for its tools. A viewer gets the last known list instead.
    ListTools: Get "mcp-servers/{id}/tools" (String, ()) -> 200 ToolList, role Viewer, streams true;
    /// Asks an unsaved server for its tools.
    TestRunTools: Post "test-runs/tools" ((), TestTools) -> 200 ToolList, role Developer, streams true;
    /// Calls a tool of an unsaved server.
    TestRunCall: Post "test-runs/call" ((), TestCall) -> 200 RunResult, role Developer, streams true;

    /// Every tag in use.
    ListTags: Get "tags" ((), ()) -> 200 TagList, role Viewer, feature Filters;
    /// Tags, switches or deletes many servers.
    ChangeServers: Post "mcp-servers/bulk" ((), BulkChange) -> 200 BulkOutcome, role Developer, feature Bulk;

    /// Calls a tool.
    CallTool: Post "mcp-servers/{id}/tools/call" (String, ToolCall) -> 200 RunResult, role Developer, feature Workbench, streams true;
    /// Asks the server for its resources and resource templates.
    ListResources: Get "mcp-servers/{id}/resources" (String, ()) -> 200 ResourceList, role Developer, feature Workbench, streams true;
    /// Reads a resource.
    ReadResource: Post "mcp-servers/{id}/resources/read" (String, ResourceRead) -> 200 RunResult, role Developer, feature Workbench, streams true;
    /// Asks the server for its prompts.
    ListPrompts: Get "mcp-servers/{id}/prompts" (String, ()) -> 200 PromptList, role Developer, feature Workbench, streams true;
    /// Fills in a prompt.
    GetPrompt: Post "mcp-servers/{id}/prompts/get" (String, PromptGet) -> 200 RunResult, role Developer, feature Workbench, streams true;

    /// How a server's tools differ from the accepted ones. No server is contacted.
    GetToolReview: Get "mcp-servers/{id}/tool-review" (String, ()) -> 200 ToolReview, role Viewer, feature ToolChanges;
    /// Accepts the list that was reviewed. It is refused if the tools have changed again.
    AcceptTools: Post "mcp-servers/{id}/tool-review/accept" (String, ToolAcceptance) -> 200 ToolReview, role Developer, feature ToolChanges;
    /// A server's last health check.
    GetHealthChecks: Get "mcp-servers/{id}/health-checks" (String, ()) -> 200 HealthChecks, role Viewer, feature HealthChecks;
    /// A server's status alone.
    GetServerStatus: Get "mcp-servers/{id}/status" (String, ()) -> 200 ServerStatus, role Viewer, feature LiveStatus;
    /// The statuses that have changed since a stamp.
    ListStatusChanges: Get "status-changes" ((), StatusQuery) -> 200 StatusChanges, role Viewer, feature LiveStatus;

    /// Who is signed in, if anyone.
    GetSession: Get "session" ((), ()) -> 200 Session, feature SignIn;
    /// Signs in and sets the session cookie.
    SignIn: Post "session" ((), Credentials) -> 200 Session, feature SignIn;
    /// Ends the session.
    SignOut: Delete "session" ((), ()) -> 204 (), feature SignIn;
    /// Makes the first admin and signs in.
    SetUp: Post "setup" ((), FirstAdmin) -> 201 Session, feature SignIn;
    /// Changes one's own password.
    ChangePassword: Put "account/password" ((), PasswordChange) -> 204 (), role Viewer, feature SignIn;
    /// One's own personal tokens.
    ListTokens: Get "account/tokens" ((), ()) -> 200 TokenList, role Viewer, feature SignIn;
    /// Makes a personal token, which is shown once.
    CreateToken: Post "account/tokens" ((), NewToken) -> 201 Token, role Viewer, feature SignIn;
    /// Revokes a personal token.
    DeleteToken: Delete "account/tokens/{id}" (String, ()) -> 204 (), role Viewer, feature SignIn;
    /// Every user.
    ListUsers: Get "users" ((), ()) -> 200 UserList, role Admin, feature SignIn;
    /// Adds a user.
    CreateUser: Post "users" ((), NewUser) -> 201 User, role Admin, feature SignIn;
    /// Changes a user's role or password, or disables them.
    UpdateUser: Patch "users/{id}" (String, UserChange) -> 200 User, role Admin, feature SignIn;
    /// Deletes a user with their sessions and tokens.
    DeleteUser: Delete "users/{id}" (String, ()) -> 204 (), role Admin, feature SignIn;

    /// Searches the MCP registry by name, for servers that can be registered.
    SearchRegistry: Get "registry/servers" ((), RegistryQuery) -> 200 RegistryPage, role Developer, feature Registry;
    /// The servers that a file would add. Nothing is saved or run.
    PreviewImport: Post "imports/preview" ((), FileBytes) -> 200 ImportPreview, role Developer, feature Imports;
    /// Saves servers and their secrets: all of them, or none.
    ImportServers: Post "imports" ((), ImportRequest) -> 200 ImportOutcome, role Developer, feature Imports;
    /// A file of servers that imports again, with no credential in it.
    ExportServers: Post "exports" ((), ExportRequest) -> 200 RawJson, role Developer, feature Imports;

    /// A server's transport with its literal values unmasked. Placeholders stay placeholders.
    RevealTransport: Get "mcp-servers/{id}/transport" (String, ()) -> 200 Transport, role Developer, feature Secrets;
    /// Every secret, without values.
    ListSecrets: Get "secrets" ((), ()) -> 200 SecretList, role Viewer, feature Secrets;
    /// Stores a secret.
    CreateSecret: Post "secrets" ((), NewSecret) -> 201 Secret, role Developer, feature Secrets;
    /// Renames a secret, or sets or removes some of its entries.
    UpdateSecret: Patch "secrets/{id}" (String, SecretChange) -> 200 Secret, role Developer, feature Secrets;
    /// Deletes a secret that nothing uses.
    DeleteSecret: Delete "secrets/{id}" (String, ()) -> 204 (), role Developer, feature Secrets;

    /// The account that a remote server or a form is reached with. No server is contacted.
    GetUpstreamAccount: Post "upstream-account" ((), AccountOf) -> 200 UpstreamAccount, role Guest, feature UpstreamAccounts;
    /// Asks a remote server and its provider how an account can be connected.
    GetSignInOptions: Post "upstream-account/options" ((), AccountOf) -> 200 SignInOptions, role Guest, feature UpstreamAccounts;
    /// Drops an account's tokens, and has its provider revoke them.
    DisconnectAccount: Post "upstream-account/disconnect" ((), AccountOf) -> 200 Disconnected, role Guest, feature UpstreamAccounts;
    /// Begins to connect an account.
    BeginUpstreamSignIn: Post "upstream-sign-ins" ((), NewUpstreamSignIn) -> 201 UpstreamSignIn, role Guest, feature UpstreamAccounts;
    /// Takes the provider's answer, from the session that began the sign-in.
    FinishUpstreamSignIn: Post "upstream-sign-ins/callback" ((), SignInCallback) -> 200 UpstreamSignIn, role Guest, feature UpstreamAccounts;
    /// How one's own sign-in is going.
    GetUpstreamSignIn: Get "upstream-sign-ins/{id}" (String, ()) -> 200 UpstreamSignIn, role Guest, feature UpstreamAccounts;
    /// Gives up one's own sign-in.
    CancelUpstreamSignIn: Delete "upstream-sign-ins/{id}" (String, ()) -> 204 (), role Guest, feature UpstreamAccounts;

    /// Finds endpoints, to scope a key to.
    ListEndpoints: Get "endpoints" ((), EndpointQuery) -> 200 EndpointList, role Viewer, feature Endpoints;
    /// Where and to whom the server, toolset or agent with this id is served.
    GetEndpoint: Get "endpoints/{id}" (String, ()) -> 200 McpEndpoint, role Viewer, feature Endpoints;
    /// Sets who gets in. It counts as a save of the record.
    SetAccess: Put "endpoints/{id}/access" (String, Access) -> 200 McpEndpoint, role Developer, feature Endpoints;
    /// Every API key, the newest first.
    ListApiKeys: Get "api-keys" ((), ()) -> 200 ApiKeyList, role Developer, feature Endpoints;
    /// Makes an API key, which is shown once.
    CreateApiKey: Post "api-keys" ((), NewApiKey) -> 201 ApiKey, role Developer, feature Endpoints;
    /// Reads an API key's record.
    GetApiKey: Get "api-keys/{id}" (String, ()) -> 200 ApiKey, role Developer, feature Endpoints;
    /// Changes an API key's name, endpoints and rate limit.
    UpdateApiKey: Put "api-keys/{id}" (String, ApiKeyChange) -> 200 ApiKey, role Developer, feature Endpoints;
    /// Replaces the key itself and starts its lifetime anew. The old one stops working at once.
    RotateApiKey: Post "api-keys/{id}/rotate" (String, ()) -> 200 ApiKey, role Developer, feature Endpoints;
    /// Revokes an API key at once.
    DeleteApiKey: Delete "api-keys/{id}" (String, ()) -> 204 (), role Developer, feature Endpoints;

    /// Every identity provider.
    ListProviders: Get "identity-providers" ((), ()) -> 200 ProviderList, role Viewer, feature Oauth;
    /// Checks that an issuer can be used. Nothing is saved.
    CheckIssuer: Post "identity-providers/check" ((), IssuerCheck) -> 200 IssuerReport, role Admin, feature Oauth;
    /// Adds an identity provider, which must answer.
    CreateProvider: Post "identity-providers" ((), ProviderInput) -> 201 Provider, role Admin, feature Oauth;
    /// Replaces an identity provider's name and sign-in settings.
    UpdateProvider: Put "identity-providers/{id}" (String, ProviderInput) -> 200 Provider, role Admin, feature Oauth;
    /// Deletes an identity provider that no endpoint uses, and signs its people out.
    DeleteProvider: Delete "identity-providers/{id}" (String, ()) -> 204 (), role Admin, feature Oauth;
    /// Begins a sign-in through an identity provider.
    BeginSignIn: Post "session/provider" ((), ProviderChoice) -> 200 Destination, feature Oauth;
    /// Every user, to name on an endpoint.
    ListPeople: Get "people" ((), ()) -> 200 PersonList, role Developer, feature Oauth;
    /// What an MCP client's authorization request asks of the signed-in person.
    GetConsent: Get "account/consent" ((), ConsentQuery) -> 200 Consent, role Guest, feature Oauth;
    /// Allows or declines an authorization request.
    AnswerConsent: Post "account/consent" ((), ConsentAnswer) -> 200 Destination, role Guest, feature Oauth;
    /// The clients that one has allowed.
    ListOwnGrants: Get "account/grants" ((), ()) -> 200 GrantList, role Guest, feature Oauth;
    /// Revokes one's own grant at once.
    RevokeOwnGrant: Delete "account/grants/{id}" (String, ()) -> 204 (), role Guest, feature Oauth;
    /// The clients that people have allowed at an endpoint.
    ListGrants: Get "endpoints/{id}/grants" (String, ()) -> 200 GrantList, role Developer, feature Oauth;
    /// Revokes anyone's grant at once.
    RevokeGrant: Delete "grants/{id}" (String, ()) -> 204 (), role Developer, feature Oauth;
    /// Names the check that a token fails at an endpoint.
    CheckToken: Post "endpoints/{id}/token-check" (String, TokenCheck) -> 200 TokenReport, role Developer, feature Oauth;
    /// Runs an unsaved authorizer on a sample request.
    TestAuthorizer: Post "endpoints/{id}/authorizer-test" (String, AuthorizerTest) -> 200 Verdict, role Developer, feature Oauth;

    /// Every toolset.
    ListToolsets: Get "toolsets" ((), ()) -> 200 ToolsetList, role Viewer, feature Toolsets;
    /// Creates a toolset.
    CreateToolset: Post "toolsets" ((), ToolsetInput) -> 201 Toolset, role Developer, feature Toolsets;
    /// Reads a toolset.
    GetToolset: Get "toolsets/{id}" (String, ()) -> 200 Toolset, role Viewer, feature Toolsets;
    /// Replaces a toolset.
    UpdateToolset: Put "toolsets/{id}" (String, ToolsetInput) -> 200 Toolset, role Developer, feature Toolsets;
    /// Deletes a toolset.
    DeleteToolset: Delete "toolsets/{id}" (String, ()) -> 204 (), role Developer, feature Toolsets;

    /// Every agent.
    ListAgents: Get "agents" ((), ()) -> 200 AgentList, role Viewer, feature Agents;
    /// Creates an agent.
    CreateAgent: Post "agents" ((), AgentInput) -> 201 Agent, role Developer, feature Agents;
    /// Reads an agent.
    GetAgent: Get "agents/{id}" (String, ()) -> 200 Agent, role Viewer, feature Agents;
    /// Replaces an agent.
    UpdateAgent: Put "agents/{id}" (String, AgentInput) -> 200 Agent, role Developer, feature Agents;
    /// Deletes an agent.
    DeleteAgent: Delete "agents/{id}" (String, ()) -> 204 (), role Developer, feature Agents;
    /// Asks an unsaved agent. Its tool calls are real.
    TryAgent: Post "agent-runs/ask" ((), AgentTrial) -> 200 AgentAnswer, role Developer, feature Agents, streams true;
    /// Has an unsaved agent's model write its two descriptions.
    DraftDescriptions: Post "agent-runs/descriptions" ((), AgentSetup) -> 200 AgentDescriptions, role Developer, feature Agents, streams true;

    /// A page of the revisions of the server, toolset or agent with this id, which may be deleted.
    ListRevisions: Get "records/{id}/revisions" (String, RevisionQuery) -> 200 RevisionPage, role Developer, feature History;
    /// Erases all revisions but the latest, for good.
    PurgeRevisions: Delete "records/{id}/revisions" (String, ()) -> 204 (), role Admin, feature History;
    /// The fields in which two revisions differ. A masked value that differs is listed, and masked.
    CompareRevisions: Get "records/{id}/comparison" (String, ComparisonQuery) -> 200 Comparison, role Developer, feature History;
    /// What restoring a revision would do.
    PlanRestore: Get "records/{id}/restore" (String, RestoreQuery) -> 200 RestorePlan, role Developer, feature History;
    /// Saves a revision as the latest one. A deleted record comes back.
    RestoreRevision: Post "records/{id}/restore" (String, Restore) -> 200 RecordLink, role Developer, feature History;
    /// A page of deleted records.
    ListDeleted: Get "deleted-records" ((), DeletedQuery) -> 200 DeletedPage, role Developer, feature History;
    /// Erases a deleted record and its revisions, for good.
    PurgeDeleted: Delete "deleted-records/{id}" (String, ()) -> 204 (), role Admin, feature History;
    /// A page of changes to people, credentials and access.
    ListAudit: Get "audit" ((), AuditQuery) -> 200 AuditPage, role Admin, feature Audit;

    /// A page of recorded calls.
    ListActivity: Get "activity" ((), ActivityQuery) -> 200 ActivityPage, role Viewer, feature Activity;
    /// A recorded call's arguments and result, where they were kept.
    GetPayload: Get "activity/{id}/payload" (String, ()) -> 200 ActivityPayload, role Developer, feature Activity;
    /// Sets whether an endpoint's arguments and results are kept.
    SetRecording: Put "endpoints/{id}/recording" (String, Recording) -> 200 McpEndpoint, role Admin, feature Activity;
    /// A server's calls, errors and latency over time.
    GetUsage: Get "mcp-servers/{id}/usage" (String, UsageQuery) -> 200 Usage, role Viewer, feature Activity;
    /// A server's recent log.
    GetRecentLog: Get "mcp-servers/{id}/log" (String, ()) -> 200 RecentLog, role Developer, feature Activity;
}
