/** The ceiling for any runtime: a turn's two model calls and its effect, with no history and nothing stored. */

import { ask, type Client, type Contender, execute, schema } from "./work.ts";

export async function open(_path: string, client: Client): Promise<Contender> {
  return {
    async run(id: string, turns: number): Promise<void> {
      for (let turn = 0; turn < turns; turn++) {
        await ask(client, "select", {});
        schema.parse(await ask(client, "arguments", {}));
        execute(id);
      }
    },
    async close(): Promise<void> {},
  };
}
