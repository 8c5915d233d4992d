/** Kernel arguments with `%` for a credential, each beside the form in which it may be shown. */
export const WITH_CREDENTIALS = [
  ['rd.iscsi.password=%', 'rd.iscsi.password=(hidden)'],
  [
    'rd.iscsi.in.password=% rd.iscsi.in.username=% nosmt',
    'rd.iscsi.in.password=(hidden) rd.iscsi.in.username=(hidden) nosmt',
  ],
  ['netroot=iscsi:me:%@192.0.2.7::::iqn.a:disk', 'netroot=iscsi:(hidden)@192.0.2.7::::iqn.a:disk'],
  ['root=iscsi:me:%:you:a@/%@[2001:db8::1]::::iqn.a', 'root=iscsi:(hidden)@[2001:db8::1]::::iqn.a'],
  ['netroot="iscsi:me:a %@san::::iqn.a"', 'netroot="iscsi:(hidden)@san::::iqn.a"'],
  ['inst.repo=https://me:a/%@a.io/os', 'inst.repo=https://(hidden)@a.io/os'],
  ['inst.repo=https://%@a.io/os', 'inst.repo=https://(hidden)@a.io/os'],
  ['inst.repo=https://me:%?%@a.io', 'inst.repo=https://(hidden)'],
  ['ignition.config.url=https://a.io/w?sv=1&sig=%', 'ignition.config.url=https://a.io/w?(hidden)'],
  ['url=https://me:%@a.io/w?t=%', 'url=https://(hidden)@a.io/w?(hidden)'],
  ['url=https://a.io:443/w?t=%@%', 'url=https://(hidden)'],
  ['systemd.setenv=HTTPS_PROXY=http://me:%@a.io:3128', 'systemd.setenv=HTTPS_PROXY=http://(hidden)@a.io:3128'],
  ['proxy=%@a.io:3128', 'proxy=(hidden)@a.io:3128'],
  ['relay=me:%@10.0.0.1', 'relay=(hidden)@10.0.0.1'],
  ['systemd.setenv=DB_PASS=%', 'systemd.setenv=DB_PASS=(hidden)'],
  ['systemd.set_credential=a:%', 'systemd.set_credential=(hidden)'],
  ['rootflags=rw,pass=%,x', 'rootflags=rw,pass=(hidden)'],
  ['site.apiKey=% rootpw=% wifi.psk=%', 'site.apiKey=(hidden) rootpw=(hidden) wifi.psk=(hidden)'],
  ['quiet join_token=%==\tnosmt', 'quiet join_token=(hidden)\tnosmt'],
  ['a.secret="% %" nosmt', 'a.secret=(hidden) nosmt'],
  ["a.secret='% %' nosmt", 'a.secret=(hidden) nosmt'],
  ['"a.secret=% %" nosmt', '"a.secret=(hidden)" nosmt'],
  ['"proxy=%@a.io netroot=iscsi:me:%@san"', '"proxy=(hidden)@san"'],
  ['a.secret="% %', 'a.secret=(hidden)'],
];

export const argumentsWith = (secret) => WITH_CREDENTIALS.map(([argument]) => argument.replaceAll('%', secret));
