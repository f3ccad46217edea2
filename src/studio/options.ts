import type { Loom, Principal } from "../index.ts";
import type { Policy } from "../learning/index.ts";

export interface StudioOptions {
  /** One that runs no flows. The caller closes it. */
  readonly loom: Loom;
  /** What the page calls the store. It must hold no password. */
  readonly label: string;
  /** Default 4780, or any free one when that is taken. */
  readonly port?: number;
  /** The only code, beside Loom's own, that the page can have evaluated. */
  readonly policies?: readonly Policy<unknown>[];
  readonly readOnly?: boolean;
  /** Who to name in the pin history. */
  readonly by?: string;
  /** Who answers approvals. Default: the host. */
  readonly principal?: Principal;
  /** The built page. Default: the one in the package. */
  readonly pageFolder?: string;
}
