SELECT behalf_init('{"parts":"history"}');
SELECT behalf_track('orders', '{"mask":"card"}'), behalf_fixed('orders', 'state');
