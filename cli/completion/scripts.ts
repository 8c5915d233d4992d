// Each script only passes the line to `poolwarden __complete`, so a saved copy stays right after an upgrade.

/** The first argument by which a shell asks for completions. */
export const COMPLETE = '__complete';

const bash = `# Completion for poolwarden. Load it with: eval "$(poolwarden completion bash)"
_poolwarden() {
  local rest=\${COMP_LINE:0:COMP_POINT} words=() piece i
  # Bash also splits words at = and :, and the names of OpenShift's contexts have colons. This joins them again.
  for ((i = 0; i <= COMP_CWORD; i++)); do
    if [[ $i == 0 || $rest == [[:space:]]* ]]; then words+=(''); fi
    rest=\${rest#"\${rest%%[![:space:]]*}"}
    piece=\${rest:0:\${#COMP_WORDS[i]}}
    rest=\${rest:\${#piece}}
    words[\${#words[@]} - 1]+=\${piece//[\\"\\'\\\\]/}
  done

  local word=\${words[\${#words[@]} - 1]} replaced=\${2//[\\"\\'\\\\]/} flag= line
  if [[ $word == -*=* ]]; then flag=\${word%%=*}=; fi
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :0) ;;
      :4) compopt +o default 2>/dev/null ;;
      *)
        line=$flag\${line%%$'\\t'*}
        printf -v line %q "\${line:\${#word} - \${#replaced}}"
        COMPREPLY+=("$line")
        ;;
    esac
  done < <("\${1/#\\~\\//$HOME/}" ${COMPLETE} "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _poolwarden poolwarden`;

const zsh = `#compdef poolwarden
# Completion for poolwarden. Load it after compinit with: source <(poolwarden completion zsh)
_poolwarden() {
  local -a lines candidates
  local line word
  lines=("\${(@f)$(\${~words[1]} ${COMPLETE} "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null)}")
  [[ $PREFIX == -*=* ]] && compset -P 1 '*='
  if [[ $lines[-1] == :0 ]]; then
    _files
    return
  fi
  for line in "\${(@)lines[1,-2]}"; do
    word=\${line%%$'\\t'*}
    candidates+=("\${\${word//\\\\/\\\\\\\\}//:/\\\\:}\${\${line#"$word"}/$'\\t'/:}")
  done
  _describe poolwarden candidates -M 'm:{a-zA-Z}={A-Za-z}'
}
if [[ $funcstack[1] == _poolwarden ]]; then _poolwarden "$@"; else compdef _poolwarden poolwarden; fi`;

const fish = `# Completion for poolwarden. Load it with: poolwarden completion fish | source
function __poolwarden_complete
    set -l words (commandline -opc)
    set -l token (commandline -ct)
    set -l word (string unescape -- "$token")
    set -l flag (string match -r -- '^-[^=]*=' "$word")
    set -l program (string replace -r -- '^~/' "$HOME/" $words[1])
    set -e words[1]
    set -l lines ($program ${COMPLETE} $words "$word" 2>/dev/null)
    if test "$lines[-1]" = :0
        # For a command that it does not know, fish offers file names.
        complete -C "__poolwarden_files $token"
    else if set -q lines[2]
        printf '%s\\n' "$flag"$lines[1..-2]
    end
end
complete -c poolwarden -e
complete -c poolwarden -f -a '(__poolwarden_complete)'`;

export const COMPLETION_SCRIPTS = { bash, zsh, fish };
