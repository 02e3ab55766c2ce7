/** Shown to the caller as a 400. */
export class BadRequest extends Error {}

/** Shown to the caller as a 404. */
export class NotFound extends Error {}
