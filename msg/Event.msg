# Something that happened to a thing. A person who comes or leaves has `appeared` or is `gone`.

# The values of `kind`.
string APPEARED="appeared"
string GONE="gone"
string MOVED="moved"
# A person has begun to do what `label` says, such as "having a drink".
string ACTIVITY="activity"
# A person has been lying on the floor for some seconds. This is no medical alarm.
string ON_FLOOR="on_floor"
# Someone has cried for help. It was heard or typed, so it has no id, box or position.
string DISTRESS="distress"
# What a person asked to be told of has happened. `label` has the condition, in words.
string WATCH="watch"

# The stamp and frame id of the frame in which it was noticed.
std_msgs/Header header
string kind

# The thing's id, as in ~/detections, and a plain singular noun for it.
uint64 id
string label
# What a person has called it, if anything.
string name
# The probability that such a thing is, or was, there.
float64 confidence

# Left, top, right and bottom, as fractions of the upright frame. Empty if it has no box.
float32[<=4] box
# Where it is or, once it has gone, where it was.
bool has_position
geometry_msgs/PointStamped position

# A person was at the thing when it happened.
bool by_person
# It happened while the robot was not looking.
bool since_last_visit
