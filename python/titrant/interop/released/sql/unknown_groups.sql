-- The model decision_groups knows only diabetes and its absence, since MIMIC-IV always says which.
update decision_groups set diabetes = 'unknown'
where decision_id in (
    select decisions.decision_id
    from decisions
    inner join episodes on decisions.episode_id = episodes.episode_id
    where episodes.has_diabetes is null
);
