import type { Command } from "commander";

export function registerLearn(program: Command): void {
  program.command("learn").description("evaluate, train and promote policies on logged decisions");
}
