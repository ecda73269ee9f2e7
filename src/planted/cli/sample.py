"""`planted sample`: a subcommand for each model, with an option for each of its parameters."""

import inspect
from typing import Any

import click

from planted.cli import options as shared
from planted.cli.answering import check_outputs
from planted.cli.running import in_background, tell
from planted.core.errors import InputError


class _Models(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from planted.lab import catalogue

        return [name for name, _ in catalogue.models()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        from planted.lab import catalogue

        model, experiment = catalogue.find(cmd_name)
        function = experiment.models[model]

        @click.command(model, help=inspect.getdoc(function))
        @click.option("-o", "--output", metavar="FILE", required=True, help="Where to write the data.")
        @click.option("--truth", metavar="FILE", help="Where to write what was planted.")
        @shared.seed
        def command(output: str, truth: str | None, rng: int, adversary: tuple[str, ...] = (), **given: Any) -> None:
            given = {name: value for name, value in given.items() if value is not None}
            _sample(model, given, [*map(_attack, adversary)], rng, output, truth)

        command.params[:0] = [_option(each) for each in catalogue.parameters(function).values()]
        if experiment.adversaries:
            text = f"One of {', '.join(experiment.adversaries)}, or NAME:KEY=VALUE,KEY=VALUE. Repeat it for more."
            command.params.append(click.Option(["--adversary"], multiple=True, metavar="NAME", help=text))
        return command


def _option(parameter: inspect.Parameter) -> click.Option:
    flag, default = f"--{parameter.name.replace('_', '-')}", parameter.default
    if isinstance(default, bool):
        return click.Option([f"{flag}/--no-{flag[2:]}"], default=default)
    required = default is parameter.empty
    text = "" if required or default is None else f"By default {default}."
    return click.Option([flag], type=shared.VALUE, required=required, help=text)


def _attack(text: str) -> tuple[str, dict[str, Any]]:
    name, _, keywords = text.partition(":")
    pairs = [pair.partition("=") for pair in keywords.split(",") if pair]
    if not all(value for _, _, value in pairs):
        raise InputError(f"write an adversary as NAME or NAME:KEY=VALUE,KEY=VALUE, not {text!r}.")
    return name.lower(), {key.strip(): shared.VALUE.convert(value, None, None) for key, _, value in pairs}


def _sample(model: str, given: dict[str, Any], attacks: list[Any], seed: int, output: str, truth: str | None) -> None:
    from planted.io import writers
    from planted.lab import catalogue

    check_outputs([], None, output, truth)
    files = catalogue.find(model)[1].files
    contents = in_background(lambda: files(catalogue.draw(model, given, attacks, seed)))
    wanted = [(path, content) for path, content in zip((output, truth), contents, strict=True) if path is not None]
    for path, content in wanted:
        writers.find_writer(path, content)
    for path, content in wanted:
        writers.write(path, written := writers.Output(content))
        tell(written.notices)
    click.echo(f"Wrote a sample of {model} to {output}{f', and its truth to {truth}' if truth else ''}.")


sample = _Models("sample", help="Draw random data with a known truth from MODEL.", subcommand_metavar="MODEL ...")
