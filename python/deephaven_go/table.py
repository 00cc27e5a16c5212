"""The Table class."""

from deephaven_go import _absent
from deephaven_go._definition import TableDefinition as TableDefinition
from deephaven_go._definition import TableDefinitionLike as TableDefinitionLike
from deephaven_go._hierarchy import NodeType as NodeType
from deephaven_go._hierarchy import RollupNodeOperationsRecorder as RollupNodeOperationsRecorder
from deephaven_go._hierarchy import TreeNodeOperationsRecorder as TreeNodeOperationsRecorder
from deephaven_go._methods.aggregating import Aggregating
from deephaven_go._methods.attributes import Attributes
from deephaven_go._methods.columns import Columns
from deephaven_go._methods.columns import Selectable as Selectable
from deephaven_go._methods.exchange import Exchange
from deephaven_go._methods.filtering import Filtering
from deephaven_go._methods.formatting import Formatting
from deephaven_go._methods.hierarchies import Hierarchies
from deephaven_go._methods.iteration import Iteration
from deephaven_go._methods.joins import Joins
from deephaven_go._methods.joins import NaturalJoinType as NaturalJoinType
from deephaven_go._methods.layout import Layout
from deephaven_go._methods.layout import SearchDisplayMode as SearchDisplayMode
from deephaven_go._methods.ordering import Ordering
from deephaven_go._methods.ordering import SortDirection as SortDirection
from deephaven_go._methods.partitioning import Partitioning
from deephaven_go._methods.plotting import Plotting
from deephaven_go._methods.properties import Properties
from deephaven_go._methods.streaming import Streaming
from deephaven_go._methods.time_series import TimeSeries
from deephaven_go._multi_join import MultiJoinInput as MultiJoinInput
from deephaven_go._multi_join import MultiJoinTable as MultiJoinTable
from deephaven_go._multi_join import multi_join as multi_join
from deephaven_go._partitioned import PartitionedTable as PartitionedTable
from deephaven_go._proxy import PartitionedTableProxy as PartitionedTableProxy
from deephaven_go._reshape import NewColumnBehaviorType as NewColumnBehaviorType
from deephaven_go._reshape import keyed_transpose as keyed_transpose
from deephaven_go._reshape import table_diff as table_diff
from deephaven_go._rollup import RollupTable as RollupTable
from deephaven_go._tree import TreeTable as TreeTable


class Table(
    Aggregating,
    Attributes,
    Columns,
    Partitioning,
    Filtering,
    Formatting,
    Exchange,
    Hierarchies,
    Joins,
    Layout,
    Ordering,
    Streaming,
    Iteration,
    Plotting,
    Properties,
    TimeSeries,
):
    """Named, typed columns over ordered rows, static or live. An operation returns a new table."""


_absent.explain_in(__name__)
