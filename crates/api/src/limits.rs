//! The size of every input. Lengths count characters unless the name says bytes.

pub const NAME: usize = 100;
pub const SLUG: usize = 64;
pub const DESCRIPTION: usize = 2_000;
pub const VERSION: usize = 64;
pub const TAGS: usize = 32;
pub const TAG: usize = 50;
pub const URL: usize = 8_000;
pub const COMMAND: usize = 4_000;
/// Headers, variables, arguments or folders on one server, and entries in one secret.
pub const ROWS: usize = 200;
/// A header name, a variable name or a secret's key.
pub const KEY: usize = 200;
/// A header value, a variable value, an argument or a secret's value.
pub const VALUE: usize = 32_000;
pub const SOURCE: usize = 30_000;
pub const PACKAGES: usize = 20;
pub const PACKAGE: usize = 200;
pub const TIMEOUT_SECONDS: u32 = 3_600;
pub const DEFAULT_TIMEOUT_SECONDS: u32 = 60;
/// Between two health checks of a server.
pub const HEALTH_CHECK_SECONDS: u32 = 86_400;
pub const PASSWORD_MIN: usize = 10;
pub const PASSWORD: usize = 1_000;
pub const TOKEN_DAYS: u32 = 3_650;
pub const API_KEYS: usize = 20_000;
pub const KEY_ENDPOINTS: usize = 1_000;
pub const CALLS_PER_MINUTE: u32 = 10_000_000;
pub const TOOLSETS: usize = 10_000;
pub const TOOLSET_TOOLS: usize = 1_000;
/// The longest tool name that every client takes.
pub const TOOL_NAME: usize = 64;
pub const TOOL_DESCRIPTION: usize = 10_000;
pub const PROVIDERS: usize = 50;
pub const SCOPES: usize = 50;
/// People named on one endpoint.
pub const PEOPLE: usize = 1_000;
/// A person's id at a provider, or an email address.
pub const SUBJECT: usize = 320;
/// An authorizer in CEL.
pub const EXPRESSION: usize = 4_000;
pub const AGENTS: usize = 10_000;
pub const INSTRUCTIONS: usize = 100_000;
pub const PROMPT: usize = 1_000_000;
pub const AGENT_STEPS: u32 = 200;
pub const AGENT_TOKENS: u32 = 10_000_000;
/// How many of its latest revisions a record keeps.
pub const REVISIONS: u32 = 100;
/// How long a deleted record can be restored.
pub const DELETED_DAYS: u32 = 90;
pub const AUDIT_DAYS: u32 = 400;
pub const SEARCH: usize = 200;
pub const PAGE: u32 = 500;
pub const DEFAULT_PAGE: u32 = 50;
/// Servers in one bulk change.
pub const BULK: usize = 10_000;
pub const REQUEST_BYTES: usize = 16 << 20;
/// One message from an upstream server.
pub const MESSAGE_BYTES: usize = 64 << 20;
