//! The phrases with which people give and withdraw instructions.

/// Words that may stand before an instruction.
pub(super) const LEAD_INS: &str = "please|pls|and|but|also|oh|ok|okay|so|just|btw|by the way|note|nb|remember|remember to|\
    important|rule|one more thing|again|actually|no|wait|hey|fyi|seriously|yes|yeah|then|make sure|make sure to|\
    make sure you|make sure we|be sure to|i want you to|id like you to|i need you to|i told you|i said|you|we|\
    lets|keep in mind|that|whatever you do|from now on|going forward|in future|in the future|as a rule|\
    in this repo|in this project|in this codebase|for this project|here|can you|could you|whatever happens|no matter what|\
    its important that|it is important that|its critical that|its essential that|ensure|lastly|finally|ps|\
    reminder|heads up|in general|generally|as always|like i said|i repeat|kindly";

/// Words that make an instruction outlast its task.
pub(super) const LASTING: &str = "never|always|ever|from now on|going forward|in future|in the future|as a rule|\
    in this repo*|in this project|in this codebase|for this project|every time|whenever|convention|policy|\
    house rule*|we dont use|we do not use|we use|we only|i prefer|we prefer|before every|after every|anywhere|\
    under no circumstances|id rather|i would rather|ground rule*|not allowed|whatever happens|\
    by default|for future reference|from here on|no exceptions|at all times";

/// Words that end an instruction with its turn.
pub(super) const PASSING: &str =
    "yet|right now|this time|this once|just once|today|for this one|just this|this one";

/// Words that make a rule of their sentence, whatever its form.
pub(super) const DECLARATIONS: &str =
    "from now on|going forward|as a rule|house rule*|ground rule*|our convention|our policy";

/// What follows a thing that is ruled out.
pub(super) const FORBIDDEN: &str = "is not to be|are not to be|is forbidden|are forbidden|is banned|are banned|\
    is off limits|are off limits|is a no go|are a no go|is out of the question";

pub(super) const BANS: &str = "never|dont|do not|dont ever|do not ever|avoid|must not|mustnt|must never|should never|\
    shouldnt|should not|cant use|cannot use|no more|i dont want|i do not want|i never want|not to|never to|\
    under no circumstances|id rather you didnt|id prefer not to|refrain from|stay away from|steer clear of|hands off|\
    youre not allowed to|are not allowed to|were not allowed to|may not";

pub(super) const DEMANDS: &str = "always|must|must always|should always|only use|only ever|prefer|i prefer|i always want|\
    stick to|stick with|id rather you used|id rather you|i would rather you|id prefer|only ever use";

/// After a ban or a demand, these make a manner of speaking or a report, not an order.
pub(super) const NO_ORDERS: &str = "mind|worry|know|think|understand|see|care|get|bother|remember|like|believe|really|even|\
    have|need|seen|been|had|got|heard|saw|thought|knew|did|was|is|are|the same|sure|recall|follow|panic|\
    apologi*|ask me why|be sorry|be afraid|hesitate|to be|ran|wrote|made|said|told|gave|forget|forgot|\
    receive|reach|hit|find|notice|hear|end up|manage|seem*";

/// Where the point of an instruction ends, and its reasons or conditions begin.
pub(super) const ASIDES: &str =
    ",|because|since|unless|without|until|before|after|when|whenever|if|so|as|you|which";

/// Words that make a permission more than a single go-ahead.
pub(super) const FOR_GOOD: &str =
    "now|anymore|any more|no longer|after all|feel free|allowed|changed my mind|whenever";

pub(super) const RETRACTIONS: &str = "forget what i said|forget about|forget the|forget my|forget that|ignore what i said|\
    ignore my|ignore that|disregard|never mind|nevermind|scratch that|scratch the|scrap that|i take back|\
    i take that back|changed my mind|drop the rule|drop that rule|no longer need|no longer have to|\
    dont need to|dont have to|no need to";

pub(super) const RETRACTIONS_AFTER: &str =
    "no longer appl*|doesnt apply|does not apply|is lifted|rule is gone|is over";

pub(super) const GRANTS: &str = "you can|you may|we can|go ahead and|feel free to|its fine to|its ok to|its okay to|\
    it is fine to|youre allowed to|you are allowed to|youre free to|lets";

pub(super) const GRANTS_AFTER: &str = "is fine|are fine|is ok|are ok|is okay|are okay|is allowed|are allowed|is now|\
    are now|is approved|is fair game|are fair game";
