"""Small files. Each of PATHS holds the path on three nodes."""

PATHS = {
    "graph6": "Bg\n",
    "sparse6": ":Bd\n",
    "digraph6": "&BTO\n",
    "gin": "1\n3 1\n0 1 1\n5 2 0 2\n0 1 1\n",
    "edgelist": 'from,to,weight\n# note\n"a",b,0.5\nb,c,2\n',
    "smiles": "smiles,y\nCCO,1\n",
    "dimacs": "c path\np edge 3 2\nn 1 7\ne 1 2\ne 2 3\n",
    "metis": "% path\n3 2 1\n2 4\n1 4 3 5\n2 5\n",
    "mtx": "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n",
    "gml": "graph [\nnode [ id 4 ] node [ id 5 ] node [ id 6 ]\n"
    "edge [ source 4 target 5 ] edge [ source 5 target 6 ]\n]\n",
    "graphml": '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    '<key id="k" for="node" attr.name="kind" attr.type="string"><default>x</default></key>\n'
    '<graph edgedefault="undirected"><node id="a"/><node id="b"><data key="k">y</data></node>\n'
    '<node id="c"/><edge source="a" target="b"/><edge source="b" target="c"/></graph></graphml>\n',
}
TU = {
    "T_A.txt": "1, 2\n2, 1\n3, 4\n4, 3\n",
    "T_graph_indicator.txt": "1\n1\n2\n2\n3\n",
    "T_graph_labels.txt": "1\n-1\n1\n",
    "T_node_labels.txt": "0\n1\n0\n1\n0\n",
    "T_node_attributes.txt": "0.5, 1\n1.5, 2\n0, 0\n0, 0\n0, 0\n",
    "T_edge_labels.txt": "0\n0\n1\n1\n",
}
OGB = {
    "raw/num-node-list.csv": "2\n3\n",
    "raw/num-edge-list.csv": "1\n2\n",
    "raw/edge.csv": "0,1\n0,1\n1,2\n",
    "raw/graph-label.csv": "0.0,\n1.0,1.0\n",
    "split/s/train.csv": "1\n",
    "split/s/test.csv": "0\n",
}
GEOM_GCN = {
    "out1_graph_edges.txt": "node_id\tnode_id\n0\t1\n",
    "out1_node_feature_label.txt": "node_id\tfeature\tlabel\n1\t1,0\t4\n0\t0,1\t3\n2\t1,1\t3\n",
}
