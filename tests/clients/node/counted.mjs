// A reporter that shows the tests that failed, and ends with "N passed, N failed, N skipped".
import { inspect } from "node:util";

export default async function* counted(events) {
  let [passed, failed, skipped] = [0, 0, 0];
  for await (const { type, data } of events) {
    if (type === "test:stderr" || type === "test:stdout") yield data.message;
    if (type === "test:fail") {
      failed++;
      yield `FAILED: ${data.name}\n${inspect(data.details.error.cause ?? data.details.error)}\n`;
    } else if (type === "test:pass" && data.details.type !== "suite") {
      if (data.skip) skipped++;
      else passed++;
    }
  }
  yield `${passed} passed, ${failed} failed, ${skipped} skipped\n`;
}
