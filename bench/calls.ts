// Fills the activity with the calls that are hardest to filter: no two of them share a row.

import path from "node:path";
import { DatabaseSync } from "node:sqlite";

const SIX_DAYS_MS = 6 * 24 * 3_600_000;

const facts = (mark: string, outcome: string) => ({
  outcome,
  endpoint: `workspace-${mark}`,
  serverId: `00000000-0000-4000-8000-00000000000${mark}`,
  caller: `assistant-${mark}`,
  tool: `search_records_${mark}`,
});

/** Every second call has these. */
export const COMMON = facts("0", "ok");
/** The calls between them have these. */
export const OTHER = facts("1", "failed");
/** Only the oldest call has these. */
export const RARE = facts("2", "refused");

/** Written to the database itself, since the relay would put calls that are alike in one row. */
export function recordCalls(dataDir: string, calls: number): void {
  const database = new DatabaseSync(path.join(dataDir, "toolyard.db"));
  const now = Date.now();
  const values = Object.keys(COMMON).map((key) => {
    const [rare, other, common] = [RARE, OTHER, COMMON].map((facts) => Reflect.get(facts, key));
    return `CASE WHEN n = 1 THEN '${rare}' WHEN n % 2 THEN '${other}' ELSE '${common}' END`;
  });
  database.exec(`PRAGMA busy_timeout = 60000; PRAGMA cache_size = -500000; BEGIN IMMEDIATE;
    WITH RECURSIVE calls (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM calls WHERE n < ${calls})
    INSERT INTO activity (id, first_id, ended_at, outcome, endpoint, server_id, caller, tool,
      caller_kind, method, stage, reason, timings)
    SELECT n, n, ${now} - (${calls} - n) * ${SIX_DAYS_MS} / ${calls}, ${values.join(", ")},
      'api_key', 'tools/call', '', '', '[[0,1,850,0]]' FROM calls;
    UPDATE activity_state SET last_id = ${calls}, ended_at = ${now};
    COMMIT; PRAGMA wal_checkpoint(TRUNCATE);`);
  database.close();
}
