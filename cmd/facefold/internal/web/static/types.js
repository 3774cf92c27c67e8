// The shapes of what the program sends. This module has only types.

/** @typedef {string} Key It names a photo or a face, and follows it through a rename. */

/**
 * @typedef {object} Status
 * @property {Versions} versions
 * @property {number} photos
 * @property {number} given
 * @property {boolean} hasProject
 * @property {Question} question
 * @property {Settings | null} settings
 * @property {boolean} hasFixedEncoder
 * @property {string} panel
 * @property {string} accuracy
 * @property {boolean} isFitting
 * @property {{text: string, done: number, total: number}[]} activities
 * @property {string[]} notes
 * @property {string} trouble
 * @property {string} failure
 * @property {string} lost
 */

/** @typedef {Record<"edition" | "photos" | "decisions" | "answers" | "scores" | "jobs", string>} Versions */

/**
 * @typedef {object} Question
 * @property {string} text
 * @property {[string, string]} ends
 * @property {{value: string, label: string, keys: string[]}[]} options
 * @property {boolean} hasPairs
 * @property {boolean} hasClasses
 */

/**
 * @typedef {object} Settings
 * @property {string} [question]
 * @property {{min: number, max: number}} [scale]
 * @property {[string, string]} [ends]
 * @property {string[]} [choices]
 * @property {boolean} [pairs]
 * @property {string} [encoder]
 */

/**
 * @typedef {object} Photo
 * @property {Key} key
 * @property {string} id
 * @property {string} score
 * @property {string} range
 * @property {string} rating
 * @property {string} note
 * @property {Record<string, string[] | null>} facts
 */

/**
 * @typedef {object} Query
 * @property {string[]} where
 * @property {string} [search]
 * @property {string} [named]
 * @property {string} [sort]
 * @property {Key} [like]
 * @property {string} [each]
 * @property {number} [top]
 * @property {boolean} [varied]
 */

/**
 * @typedef {object} Listing
 * @property {number} number
 * @property {number} total
 * @property {string} command
 * @property {string} sort
 * @property {string} scores
 * @property {number} rejected
 * @property {number} unscored
 * @property {number[] | null} places
 */

/** @typedef {Record<string, {value: string, count: number}[]>} Facets */

/** @typedef {{text: string, notes: string[], plan: number}} Outcome */

/**
 * @typedef {object} View
 * @property {(status: Status, changed: Set<string>) => void} update
 *   It gets each status while the view shows, and the names of the versions that have changed. "address" is among
 *   them if that has. All are when the view appears.
 * @property {(key: string, event: KeyboardEvent) => boolean} [onKey] It tells whether it has used the key.
 * @property {(by: number) => void} [step] It moves the close-up to a neighbouring photo.
 */

export {};
