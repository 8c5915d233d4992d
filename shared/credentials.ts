// The one place that knows what a credential in a kernel argument looks like. Snapshots store its results, so a pattern
// that changes makes an argument look changed against an older snapshot.

/** Stands for a credential. A label tells two of them apart. */
export const hiddenMark = (label = ''): string => (label ? `(hidden-${label})` : '(hidden)');
const HIDDEN_MARKS = /\(hidden(-\w+)?\)/g;

/** A space within quotes does not end an argument. An error message may have escaped the quotes. */
const ARGUMENT = /(?:[^\s"'\\]+|(\\{0,7}"|(?<![^\s=[(,:])').*?(?:(?<!\\)\1|$)|\S)+/gs;

/** An argument such as `systemd.run` holds a quoted command, in which a space may follow the name of an option. */
const KEY = /(?<![\w.-])([\w.-]+=|--[\w-]+ +(?!-))(?=.)/gs;
const SECRET_KEYS = [
  /passw(or)?d|pass.?(phrase|code)|secret|token|credential|bearer|pw.?hash|key.?data|auth.?header/i,
  /((?<!by)pass|pwd?|psk|auth|authorization|creds?|signature|(^|[._-])pin|jwt|snmp.*community)\d*$/i,
  /(?<!hot|sysrq.)keys?\d*$|licen[cs]e/i,
  /(iscsi|chap).*user(name)?$/i,
];
/** What comes before a password that has neither a key of its own nor an `@` after it. */
const AFTER_USER = /(?<![a-z])(login|user(name)?)=[^\s:=,]+:(?=.)| (-u|--user) +[^\s:]+:(?=.)|=rbd:(?=.*:.*:)/is;
/** A password may also follow its name and a colon. */
const AFTER_COLON = /(passw(or)?d|passphrase|secret|token):(?=[^\s:])/i;

/** What comes before a login, and the least that the login and its host must look like. */
const LOGINS = [
  /iscsi:(?=[^@])/i,
  /:\/\/(?=[^/]*[:@])/,
  /proxy=(?![^:]*:\/\/)/i,
  // The host tells `user:password@host` from `crashkernel=1G-:128M@16M`.
  /=(?!\W*iscsi:)(?=[^=:/]*:(?!\/\/).*@([a-z[]|\d[\w-]*\.[\w-]))/is,
];
/** A password may have an `@` of its own. An image's digest follows no login. */
const UP_TO_LAST_AT = /^.*(?=@(?!sha\d+:))/s;

/**
 * Replaces each credential in kernel arguments, or in a message that quotes some. The names of the arguments stay, and
 * so do hosts and paths. Where the end of a credential is in doubt, more is hidden.
 *
 * @example
 * withoutCredentials('nosmt proxy=http://me:pw@a.io'); // nosmt proxy=http://(hidden)@a.io
 */
export function withoutCredentials(text: string, hide: (credential: string) => string = () => hiddenMark()): string {
  return text.replace(ARGUMENT, (argument) => {
    const tail = startOfSecretTail(argument);
    const login = loginIn(argument);
    // The quote that closes the whole argument stays. Without it, the arguments after this one would seem a part of it.
    const last = /^(["']).*\1$/s.test(argument) ? argument.length - 1 : argument.length;
    const hiddenFrom = (start: number): string =>
      start < last ? hide(argument.slice(start, last)) + argument.slice(last) : argument.slice(start);
    if (!login || tail <= login.end) {
      const start = Math.min(tail, login?.start ?? tail);
      return argument.slice(0, start) + hiddenFrom(start);
    }
    const { start, end } = login;
    return argument.slice(0, start) + hide(argument.slice(start, end)) + argument.slice(end, tail) + hiddenFrom(tail);
  });
}

/** A kernel argument in the same form, whether it comes from a cluster or from a snapshot, which has marks of its own. */
export function shownArgument(argument: string, label = ''): string {
  return withoutCredentials(argument).replace(HIDDEN_MARKS, hiddenMark(label));
}

/** Where a secret value begins, or the query of a URL. The argument's length if it has neither. */
function startOfSecretTail(argument: string): number {
  const isSecret = (name: string): boolean => SECRET_KEYS.some((secret) => secret.test(name.replace(/[= ]+$/, '')));
  const key = [...argument.matchAll(KEY)].find(([name]) => isSecret(name));
  const ends = [key, AFTER_USER.exec(argument), AFTER_COLON.exec(argument)].map((found) =>
    found ? found.index + found[0].length : Infinity,
  );
  const url = argument.indexOf('://');
  const query = url < 0 ? -1 : argument.indexOf('?', url);
  return Math.min(...ends, query < 0 ? argument.length : query + 1);
}

function loginIn(argument: string): { start: number; end: number } | undefined {
  const end = UP_TO_LAST_AT.exec(argument)?.[0].length;
  if (end === undefined) return undefined;
  const starts = LOGINS.map((pattern) => {
    const found = pattern.exec(argument);
    return found ? found.index + found[0].length : end;
  });
  const start = Math.min(...starts);
  return start < end ? { start, end } : undefined;
}
