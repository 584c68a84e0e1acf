title: What each proposer is needed for
variants: [drop_visual_cortex, drop_sensory_cortex, drop_hunger_center, drop_sleep_center, drop_alert_center]
