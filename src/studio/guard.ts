/** Keeps other sites, and other users of this machine, away from the store. */

import { createHash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";

/** Any port will do, so that an SSH tunnel works. A name that merely resolves to loopback will not. */
const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d+)?$/;
const SELF = ["'self'"];
const NONE = ["'none'"];

export const strictHeaders: MiddlewareHandler = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
});

export const ownOriginOnly: MiddlewareHandler = async (c, next) => {
  const host = c.req.header("host") ?? "";
  const own = `http://${host}`;
  if (!LOOPBACK.test(host)) return c.json({ error: "The studio answers only as 127.0.0.1 or localhost." }, 403);
  if ((c.req.header("origin") ?? own) !== own) return c.json({ error: "The studio answers only its own page." }, 403);
  c.header("Cache-Control", "no-store");
  return next();
};

/** The token travels in a header and never in a cookie, which every other port of this host would be sent. */
export function requireToken(token: string): MiddlewareHandler {
  const digest = (text = ""): Buffer => createHash("sha256").update(text).digest();
  const expected = digest(`Bearer ${token}`);
  return async (c, next) => {
    if (timingSafeEqual(digest(c.req.header("authorization")), expected)) return next();
    return c.json({ error: "This needs the token in the address that loom studio printed." }, 401);
  };
}
