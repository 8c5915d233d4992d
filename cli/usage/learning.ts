import { Argument, type Command } from 'commander';
import { demo } from '../commands/demo.ts';
import { explain } from '../commands/explain.ts';
import { COMPLETION_SCRIPTS } from '../completion/scripts.ts';
import { addCommand, ERROR, output } from './program.ts';

/** The commands that help a person to use Poolwarden. They touch no cluster. */
export function addLearningCommands(program: Command): void {
  addCommand(program, 'explain', 'Say what a reason means, and what to do about it.', {
    0: 'The reason was explained.',
    2: 'There is no such reason.',
  })
    .argument(
      '[reason]',
      'a reason from a report, an Event or an alert, such as NodeDegraded, in any letter case (default: list all reasons)',
    )
    .addOption(output())
    .action((reason: string | undefined, _, self: Command) => explain(reason, self.optsWithGlobals()));

  addCommand(program, 'completion', 'Print the script that lets a shell complete this command.', {
    0: 'The script was printed.',
    2: ERROR,
  })
    .addArgument(new Argument('<shell>', 'the shell that will load it').choices(Object.keys(COMPLETION_SCRIPTS)))
    .addHelpText(
      'after',
      `
To load it in every new shell, add this line:
  ~/.bashrc                    eval "$(poolwarden completion bash)"
  ~/.zshrc, after compinit     source <(poolwarden completion zsh)
  ~/.config/fish/config.fish   poolwarden completion fish | source`,
    )
    .action((shell: keyof typeof COMPLETION_SCRIPTS) => console.log(COMPLETION_SCRIPTS[shell]));

  addCommand(program, 'demo', 'Watch each rule at work on a local API server. It touches no cluster of yours.', {
    0: 'Every check of the demo passed.',
    2: ERROR,
  })
    .option('--keep', 'afterwards, keep a small cluster running in which you can rehearse the guides')
    .option('--verbose', "explain each problem, and print the functions' messages and the commands' output")
    .action((options: { keep?: boolean; verbose?: boolean }) => demo(options));
}
