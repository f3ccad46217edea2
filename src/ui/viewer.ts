import { checkName } from "../runtime/limits.ts";

/** The host's authenticated session. Never take either field from a request's body. */
export interface Viewer {
  readonly id: string;
  /** An app with no tenants gives one fixed name. */
  readonly tenant: string;
}

/** Whom a surface is shown to when that is not the viewer alone, such as "broadcast" for a wallboard. */
export type Audience = string;

/** One text for each viewer. It is JSON, so no character in a tenant or an id can shift the boundary between them. */
export function identityOf(viewer: Viewer): string {
  checkName("viewer.id", viewer?.id);
  checkName("viewer.tenant, which is any fixed name in an app with no tenants,", viewer.tenant);
  return JSON.stringify([viewer.tenant, viewer.id]);
}
