from cyclopts import App

from tellapart.cli.options import DataOptions, TargetOptions
from tests.io import naive

DATA, TARGETS = DataOptions(), TargetOptions()


def test_every_option_reaches_the_reader(write):
    app = App(result_action="return_value")

    @app.default
    def run(data: str, *, options: DataOptions = DATA, task: TargetOptions = TARGETS):
        return options.read(data, **task.keywords())

    edges, table = write("1,5;a;b\n1,5;a;b\n"), write("k,y,z,p\nb,1,2,test\na,3,4,train\n", "t.csv")
    words = (
        "--columns 2,3 --weight 1 --directed --multigraph --no-header --delimiter ; "
        "--decimal comma "
        "--format edgelist --id-column k --target-column z --split-column p --task node"
    )
    graphs = app([str(edges), "--targets", str(table), *words.split()])
    assert naive.arcs(graphs, named=True) == [("a", "b", 1.5)] * 2
    assert (naive.targets(graphs), naive.parts(graphs)) == ([4, 2], [{"train": [0], "test": [1]}])
