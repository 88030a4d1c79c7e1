"""The `fairhop stragglers` command."""

import argparse
import re
from typing import TYPE_CHECKING

from fairhop import plugins
from fairhop.cli import command
from fairhop.cli.command import Command, Exit
from fairhop.conf.settings import Settings
from fairhop.errors import FairhopError, UsageError
from fairhop.formats.units import parse_duration
from fairhop.formats.words import did_you_mean, quoted, some
from fairhop.snapshot import file
from fairhop.snapshot.read_result import ReadResult
from yarn_policies.source.plugin import YarnSource

if TYPE_CHECKING:
    from yarn_policies.jobs import Job
    from yarn_policies.source.spark import SparkReading


class StragglersCommand(Command):
    """Show the MapReduce and Spark tasks that LATE would back up, and why. Changes nothing."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "jobs",
            nargs="*",
            type=command.argument_type(_job_id),
            metavar="JOB",
            help="the id of a job or of its application (default: every job in the sources)",
        )
        YarnSource().add_connection_arguments(parser)
        YarnSource().add_history_arguments(parser)
        add("--snapshot", metavar="FILE", help="read the jobs of a saved snapshot")
        add(
            "--speculator",
            default="late",
            metavar="NAME",
            help="late (the default), informed-late, live-late (the jar's rule), "
            "hadoop (Hadoop 1's 20%% rule), or a plugin",
        )
        add(
            "--patience",
            type=command.argument_type(parse_duration),
            metavar="DURATION",
            help="how long a task runs before it is judged (default: yarn_straggler_patience, 60s)",
        )
        command.add_settings_arguments(parser)
        command.add_output_arguments(parser)

    def take_action(self, args: argparse.Namespace) -> Exit:
        from yarn_policies.analysis.stragglers.review import Reviewer
        from yarn_policies.analysis.stragglers.speeds import NodeSpeeds
        from yarn_policies.cmd.stragglers_report import StragglersReport, blocks

        settings = command.read_settings(args)
        speculators = plugins.load("speculators")
        if args.speculator not in speculators:
            hint = did_you_mean(args.speculator, speculators)
            raise UsageError(f"--speculator is one of {some(speculators)}{hint}")
        command.guard_inputs(args.output, snapshot=args.snapshot, trace=args.trace)
        read, problems = _read(args, settings)
        speeds = NodeSpeeds.of(read.found.values(), settings["yarn_slow_node"])
        patience = settings["yarn_straggler_patience"] if args.patience is None else args.patience
        reviewer = Reviewer(speculators[args.speculator], patience.total_seconds(), speeds)
        table = speeds.table()
        report = StragglersReport(
            speculator=args.speculator,
            jobs=reviewer.review_all(
                job for job in read.found.values() if not args.jobs or _name_of(job) in args.jobs
            ),
            nodes=table.rows,
            gaps=read.gaps,
            not_checked=problems,
        )
        command.show(args, report, blocks(report, table))
        return Exit.INCOMPLETE if read.gaps else Exit.OK


def _read(args: argparse.Namespace, settings: Settings) -> "tuple[ReadResult[Job], list[str]]":
    """Read the jobs from every source, and say which Spark applications could not be read.

    A file's other jobs are kept, as evidence on the nodes.
    """
    from yarn_policies.source import mapreduce
    from yarn_policies.source.spark import SparkReading, read_drivers

    histories = (args.yarn_history, args.spark_history)
    if all(each is None for each in (args.yarn, *histories, args.trace, args.snapshot)):
        raise UsageError(
            "name a source: --yarn URL for running jobs, --yarn-history URL or --spark-history URL "
            "for finished ones, --trace FILE or --snapshot FILE"
        )
    source = YarnSource()
    spark = SparkReading() if args.snapshot is None else _read_snapshot(args.snapshot)
    read = spark.stages

    def missing() -> list[str]:
        whole = (each.id for each in spark.applications.values() if not each.problem)
        found = {*map(_name_of, read.found.values()), *map(_job_id, whole)}
        return [job for job in args.jobs if job not in found]

    if args.yarn is not None:
        manager = source.connect(args, settings)
        read.update(mapreduce.read_running(manager, args.yarn_proxy, args.jobs, settings))
        if missing() or not args.jobs:
            spark.update(read_drivers(manager, args.yarn_proxy, _applications(missing()), settings))
    if missing() or not args.jobs:
        read.update(source.read_finished(args, settings, missing()))
    if missing() or not args.jobs:
        spark.update(source.read_spark_history(args, settings, _applications(missing())))
    read.gaps += spark.gaps
    if read.failed:
        raise FairhopError(read.gaps[0])
    problems = _problems(spark, _applications(args.jobs))
    if lost := missing():
        unknown = [job for job in lost if _applications([job])[0] not in spark.applications]
        unknown = (
            _applications(unknown) if args.spark_history and not args.yarn_history else unknown
        )
        hint = "; if it has finished, give --yarn-history URL or --spark-history URL"
        hint *= bool(args.yarn) and not all(histories)
        gaps = [f"found no {some(unknown)}{hint}"] * bool(unknown) + problems
        if len(lost) == len(set(args.jobs)):
            raise FairhopError("; ".join([*gaps, *read.gaps]))
        read.gaps += gaps
        return read, []
    with_stages = set(map(_name_of, read.found.values()))
    bare = _applications([job for job in args.jobs if job not in with_stages])
    return read, problems + [f"{name} has no stage whose tasks can be compared" for name in bare]


def _read_snapshot(path: str) -> "SparkReading":
    from yarn_policies.jobs import JOBS
    from yarn_policies.sections.spark import SPARK
    from yarn_policies.source.spark import SparkReading

    read = SparkReading()
    for site in (site for site in file.load(path).sites if site.section(JOBS).records):
        jobs = {job.id: job for job in site.records(JOBS)}
        read.stages.update(ReadResult(jobs, [*site.section(JOBS).gaps]))
        read.applications |= {each.id: each for each in site.records(SPARK)}
        read.gaps += site.gaps_in(SPARK)
    if not (read.stages.found or read.stages.gaps):
        raise FairhopError(f"{path} has no jobs; take it with --yarn-history or --spark-history")
    return read


def _problems(spark: "SparkReading", wanted: list[str]) -> list[str]:
    """Say why each Spark application was not read in full, or with names only each of those."""
    return [
        f"{each.id}: {each.problem}. {each.remedy}"
        for each in spark.applications.values()
        if each.problem and (not wanted or each.id in wanted)
    ]


def _name_of(job: "Job") -> str:
    """Return what `_job_id` makes of the id by which a user names this job."""
    return job.application.replace("application", "job", 1) if job.spark else job.id


def _applications(jobs: list[str]) -> list[str]:
    return [job.replace("job", "application", 1) for job in jobs]


def _job_id(text: str) -> str:
    match = re.fullmatch(r"(?:job|application)(_[0-9]+_[0-9]+)", text.strip())
    if not match:
        raise ValueError(f"{quoted(text)} is not an id such as job_1700000000000_0001")
    return f"job{match[1]}"
